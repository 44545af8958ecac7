/* Whether the keys and fields of vertical shear go together. */
#ifndef ICE_SETUP_SHEAR_CHECKS_H
#define ICE_SETUP_SHEAR_CHECKS_H

#include "setup/problem_data.h"

/* Collective, for a problem whose fields are defined. */
ice_status ice_shear_check(const ice_problem *problem, ice_error *err);

#endif
