/* The adjoint of the stress balance, for a state whose velocity has been solved for. The tangent is
 * symmetric, so it is its own adjoint. All collective. */
#ifndef ICE_INVERSION_ADJOINT_H
#define ICE_INVERSION_ADJOINT_H

#include "linalg/cg.h"
#include "state/state.h"

/* Makes a hierarchy, which may be zeroed, that of the exact tangent. Free it even if this fails. */
ice_status ice_adjoint_linearise(ice_hierarchy *tangent, ice_state *state, ice_error *err);

/* Solves for lambda, which starts as zeros, as closely as doubles allow; see inversion/gradient.h.
 * Both arrays are the back end's, over the vertices. */
ice_status ice_adjoint_solve(ice_state *state, const ice_vec2 *cost_by_velocity, ice_vec2 *lambda,
                             ice_error *err);

/* The cost's derivative by each value of a field, as a new array of the back end. */
double *ice_adjoint_gradient(ice_state *state, const ice_vec2 *lambda, ice_field_id field,
                             ice_location location);

#endif
