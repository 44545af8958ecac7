#ifndef ICE_SETUP_FRICTION_CONVERSION_H
#define ICE_SETUP_FRICTION_CONVERSION_H

#include "setup/problem_data.h"

/* Collective. Gives a problem the friction under which its own law bears the drag of `stored`, at
 * the velocity of that. The two have the same mesh, and all their other fields. */
ice_status ice_friction_convert(ice_problem *problem, const ice_problem *stored, ice_error *err);

#endif
