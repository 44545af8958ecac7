#ifndef ICE_LINALG_CG_H
#define ICE_LINALG_CG_H

#include "base/interrupt.h"
#include "linalg/hierarchy.h"

typedef struct {
  int iterations;
  double reduction;   /* the residual reached, relative to the force */
  bool is_indefinite; /* whether it stopped because the cycle is */
} ice_cg_result;

/* Collective. CG on the Jacobian, preconditioned by algebraic multigrid, until the residual is down
 * to `rtol` of the force, whose norm is `norm` [N]. The correction comes out in units of `norm`
 * over ICE_COUPLING_UNIT, and is a descent direction even if CG stops short. */
ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                           double rtol, int max_iterations, ice_interrupt interrupt,
                           ice_vec2 *correction, ice_error *err);

#endif
