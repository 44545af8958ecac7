#ifndef ICE_LINALG_CG_H
#define ICE_LINALG_CG_H

#include "base/interrupt.h"
#include "linalg/hierarchy.h"

typedef struct {
  int iterations;
  double reduction; /* the residual reached, relative to the force */
  double slope;     /* the force times the correction, as CG has it; 0 if it found no descent */
  bool was_careful; /* in the end; rounding may then have spoilt the slope */
  bool has_settled; /* whether it stopped because it gained little */
  const ice_vec2 *correction; /* the hierarchy's, until that is next used */
} ice_cg_result;

/* CG stops at whichever of these it meets first. */
typedef struct {
  double reduction;
  double least_gain; /* by an iteration, as a share of all the energy that they have gained */
  int iterations;
  bool
      is_careful; /* of rounding from the start, and not only once it is slow; costs a third more */
} ice_cg_limits;

/* Collective. CG on the Jacobian, preconditioned by algebraic multigrid, for a force whose norm is
 * `norm` [N], and which it overwrites. The correction comes out in units of `norm` over
 * ICE_COUPLING_UNIT. It is of use even if CG stops short. */
ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, ice_vec2 *force, double norm,
                           ice_cg_limits limits, ice_interrupt interrupt, ice_error *err);

#endif
