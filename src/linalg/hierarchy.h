/* Algebraic multigrid (AMG) by smoothed aggregation: the Jacobian, its coarse levels and the cycle.
 * All collective. docs/solvers.md explains the method. */
#ifndef ICE_LINALG_HIERARCHY_H
#define ICE_LINALG_HIERARCHY_H

#include "linalg/matrix.h"

typedef struct ice_level ice_level;

/* Arrays are the back end's, but for `first`. */
struct ice_level {
  ice_global *first; /* the global index of each rank's first node, and then the total */
  ice_matrix a;
  float *inverse;     /* of each diagonal block of A */
  double lambda_max;  /* no eigenvalue of A, scaled by those inverses, is above this */
  ice_vec2 *position; /* of the nodes, with the ghosts of A; NULL for the vertices */
  double *dense;      /* the inverse of A, on a last level that is small enough */

  ice_level *coarser;  /* NULL on the last level, which has none of the following either */
  ice_matrix p, r, ap; /* prolongator, restriction, and A P */
  uint8_t *target;     /* see ice_transfer */
  ice_vec2 *centre;

  float *b, *x, *spare; /* for the cycle; NULL while it is closed */
};

typedef struct {
  ice_system *system;
  ice_level finest;
  float *row_sums; /* of the finest matrix */
  ice_cg cg;       /* its vectors are held while the cycle is open */
} ice_hierarchy;

/* Free it even if this fails. */
ice_status ice_hierarchy_create(ice_hierarchy *hierarchy, ice_system *system, ice_error *err);
void ice_hierarchy_free(ice_hierarchy *hierarchy); /* accepts a zeroed hierarchy */

/* Assembles the Jacobian. `job` needs only its velocities and duals. */
void ice_hierarchy_assemble(ice_hierarchy *hierarchy, ice_jacobian job);

/* Sets the coarse matrices, as Galerkin products. Unless `reaggregate` is set, which the first call
 * needs, it keeps the aggregates and patterns that it has. */
ice_status ice_hierarchy_coarsen(ice_hierarchy *hierarchy, bool reaggregate, ice_error *err);

/* Halves the smoothing of the coarse levels, until they are next formed. Power iteration can miss a
 * mode of a few small aggregates, as at a front, and the smoother then amplifies it. */
void ice_hierarchy_damp(ice_hierarchy *hierarchy);

/* The vectors of the cycle and of CG are not held while coarsening. This allocates them, if need
 * be. The cycle's right-hand side b is CG's residual. */
void ice_cycle_open(ice_hierarchy *hierarchy);
void ice_cycle_close(ice_hierarchy *hierarchy);

/* One cycle: an estimate of A^-1 b, symmetric in b. It is overwritten by the next call. */
ice_vec2f *ice_cycle(ice_hierarchy *hierarchy);

#endif
