/* The steps of an inversion. All collective. */
#ifndef ICE_INVERSION_GAUSS_NEWTON_H
#define ICE_INVERSION_GAUSS_NEWTON_H

#include "inversion/inversion.h"

/* Makes the first guess, or takes one step, or ends the fit. One that an interrupt cuts short is
 * taken back, so that a restart goes on with the same bits. */
ice_status ice_gauss_newton_advance(ice_inversion *inversion, ice_error *err);

/* For an inversion that has been opened, and given the state of a checkpoint. */
ice_status ice_gauss_newton_resume(ice_inversion *inversion, ice_error *err);

#endif
