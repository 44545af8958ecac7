/* Algebraic multigrid (AMG) by smoothed aggregation: the Jacobian, its coarse levels and the cycle.
 * All collective. docs/solvers.md explains the method. */
#ifndef ICE_LINALG_HIERARCHY_H
#define ICE_LINALG_HIERARCHY_H

#include "linalg/patches.h"

typedef struct ice_level ice_level;

/* Arrays are the back end's, but for `first`. */
struct ice_level {
  ice_global *first; /* the global index of each rank's first node, and then the total */
  ice_matrix a;
  float *inverse;     /* of each diagonal block of a coarse A */
  double lambda_max;  /* no eigenvalue of A, scaled by those inverses, is above this */
  ice_vec2 *position; /* of the nodes, with the ghosts of A; NULL for the vertices */
  double *dense;      /* the inverse of A, on a last level that is small enough */

  ice_level *coarser;  /* NULL on the last level, which has none of the following either */
  ice_matrix p, r, ap; /* prolongator, restriction, and A P */
  uint8_t *target;     /* see ice_transfer; only a coarse level keeps it */
  ice_vec2 *centre;
  bool is_smoothed; /* whether P has values */

  float *b, *x, *spare; /* for the cycle */
};

typedef struct {
  ice_system *system;
  ice_level finest;
  float *row_sums; /* of the finest matrix */
  ice_patching patching;
  float *change; /* of the finest x, by its last smoothing */
  ice_cg cg;

  /* While coarsening, it holds A P. While the cycle is open, it holds the finest level's vectors,
   * those of CG, and the values that the patches need. */
  char *workspace;
  size_t workspace_bytes;
  bool is_open;
  bool has_narrow_aggregates; /* from the next on; they are dearer, but better for a hard problem */
  double damping;             /* of the smoothing on coarse levels; usually 1 */
} ice_hierarchy;

/* Free it even if this fails. */
ice_status ice_hierarchy_create(ice_hierarchy *hierarchy, ice_system *system, ice_error *err);
void ice_hierarchy_free(ice_hierarchy *hierarchy); /* accepts a zeroed hierarchy */

/* Assembles the Jacobian. `job` needs only its velocities and duals. */
void ice_hierarchy_assemble(ice_hierarchy *hierarchy, ice_jacobian job);

/* Sets the coarse matrices, as Galerkin products. Unless `reaggregate` is set, which the first call
 * needs, it keeps the aggregates and patterns that it has, the finest prolongator, and the
 * estimates of lambda_max. */
ice_status ice_hierarchy_coarsen(ice_hierarchy *hierarchy, bool reaggregate, ice_error *err);

/* Halves the smoothing of the coarse levels, until they are next formed. Power iteration can miss a
 * mode of a few small aggregates, as at a front, and the smoother then amplifies it. */
void ice_hierarchy_damp(ice_hierarchy *hierarchy);

/* Not collective. At least so many bytes of the workspace. That closes the cycle. */
char *ice_hierarchy_workspace(ice_hierarchy *hierarchy, size_t bytes);

/* Runs some work of the cycle that needs no other rank: on a GPU, as a CUDA graph. A hierarchy may
 * use this for one piece of work, until it forgets the recording. */
void ice_hierarchy_replay(ice_hierarchy *hierarchy, void (*work)(ice_hierarchy *));
void ice_hierarchy_forget_recording(ice_hierarchy *hierarchy);

/* Readies the cycle, after any change of the matrices. Its right-hand side is CG's residual. */
void ice_cycle_open(ice_hierarchy *hierarchy);

/* One cycle: an estimate of A^-1 b, symmetric in b. That is the finest x plus `change`, and its
 * residual is left in `spare`. */
void ice_cycle(ice_hierarchy *hierarchy);

#endif
