#ifndef ICE_LINALG_CG_H
#define ICE_LINALG_CG_H

#include "base/interrupt.h"
#include "linalg/hierarchy.h"

typedef struct {
  int iterations;
  double left; /* of the residual, as a share of the force */
} ice_cg_result;

/* Collective. Conjugate gradients on the hierarchy's finest matrix, until the residual is down to
 * `reduction` of the force, whose norm is `norm` [N], or for `most` iterations. The correction
 * comes out in units of `norm` over ICE_COUPLING_UNIT, and leads downhill even if they stop short.
 */
ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                           double reduction, int most, ice_interrupt interrupt,
                           ice_vec2 *correction, ice_error *err);

#endif
