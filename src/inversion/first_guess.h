#ifndef ICE_INVERSION_FIRST_GUESS_H
#define ICE_INVERSION_FIRST_GUESS_H

#include "inversion/inversion.h"

/* Collective. Sets the fit's first guess of the friction; see inversion/guess.h. */
ice_status ice_first_guess_friction(ice_inversion *inversion, ice_error *err);

#endif
