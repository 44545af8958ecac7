/* Setting up the stress balance on a rank's domain. */
#ifndef ICE_STATE_EQUATIONS_H
#define ICE_STATE_EQUATIONS_H

#include "backend/backend.h"
#include "setup/problem.h"

/* Collective. The domain must outlive the equations. */
void ice_equations_create(ice_equations *equations, const ice_problem *problem, ice_domain *domain);

/* The same, as if the faces of the domain that are marked `left_out` had no ice. */
void ice_equations_create_without(ice_equations *equations, const ice_problem *problem,
                                  ice_domain *domain, const bool *left_out);
void ice_equations_free(ice_equations *equations); /* accepts zeroed equations */

/* Collective. A velocity for the domain's vertices that obeys the constraints: the nearest to the
 * mesh's first guess, or with `at_rest`, to zero. The caller frees it. */
ice_vec2 *ice_equations_start(const ice_equations *equations, ice_domain *domain, bool at_rest);

/* Collective. The norm of the load on the free unknowns [N]. */
double ice_equations_load_norm(const ice_equations *equations);

#endif
