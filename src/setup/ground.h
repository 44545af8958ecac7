/* What lies beyond the outline of a mesh that is made from a mask. */
#ifndef ICE_SETUP_GROUND_H
#define ICE_SETUP_GROUND_H

#include "setup/problem_data.h"

/* Collective, once the mesh has its fields. For each of the edges, which run anticlockwise around
 * the ice: whether the cell beyond it is outside the mask, and has its ground at or above sea
 * level. Where the deck's geometry does not tell, the ground under the edge itself decides. Every
 * rank gets all answers, and frees them even after a failure. */
int64_t *ice_ground_find_land(const ice_problem *problem, const ice_boundary *edges,
                              ice_error *err);

#endif
