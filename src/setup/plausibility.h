/* Slips that leave a problem which can be solved, but is not the one that was meant. */
#ifndef ICE_SETUP_PLAUSIBILITY_H
#define ICE_SETUP_PLAUSIBILITY_H

#include "setup/problem_data.h"

/* Collective. Refuses those that would change the answer, and warns of settings that merely have
 * no effect. The mesh must have all its fields. */
ice_status ice_plausibility_check(const ice_problem *problem, ice_error *err);

#endif
