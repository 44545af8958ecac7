/* Under a friction law with a Coulomb limit, a bed can be too weak for its ice. The stress balance
 * then has no solution: some rigid motion gains more work from the load than the bed can take up,
 * however fast it goes. */
#ifndef ICE_STRESSBALANCE_COULOMB_LIMIT_H
#define ICE_STRESSBALANCE_COULOMB_LIMIT_H

#include "state/state.h"

typedef struct {
  double share_borne; /* of the load, by the bed at its limit; under 1 if there is no balance */
  ice_vec2 centre;    /* of the rectangle around the body [m] */
} ice_weakest_body;

/* Collective. The body of ice whose bed falls shortest. The share may be too high, never too low.
 */
ice_weakest_body ice_coulomb_limit_find(ice_state *state);

#endif
