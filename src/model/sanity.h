/* Slips that leave a problem which can be solved, but is not the one that was meant. */
#ifndef ICE_MODEL_SANITY_H
#define ICE_MODEL_SANITY_H

#include "model/problem.h"

/* Collective. Refuses those that would change the answer, and warns of settings that merely have
 * no effect. The mesh must have all its fields. */
ice_status ice_sanity_check(const ice_problem *problem, ice_error *err);

#endif
