#ifndef ICE_INVERSION_REVIEW_H
#define ICE_INVERSION_REVIEW_H

#include "inversion/inversion.h"

/* Collective. Says what a fit has reached, and warns of its limits. Refuses one that has ended so
 * far from the observations that they cannot be of this ice. */
ice_status ice_review(ice_inversion *inversion, ice_error *err);

#endif
