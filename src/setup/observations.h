/* The input of an inversion. All collective. */
#ifndef ICE_SETUP_OBSERVATIONS_H
#define ICE_SETUP_OBSERVATIONS_H

#include "setup/problem_data.h"

/* For a problem with all its other fields. Notes which of them are to be fitted, and puts those at
 * the vertices. Refuses observations that cannot be a velocity in the unit that they claim. */
ice_status ice_observations_prepare(ice_problem *problem, ice_error *err);

#endif
