/* What algebraic multigrid needs of a processor, beyond the loops that are written once. */
#ifndef ICE_BACKEND_ALGEBRA_H
#define ICE_BACKEND_ALGEBRA_H

#include "backend/backend.h"

struct ice_algebra {
  /* Copies out the domain's triangles. */
  void (*list_triangles)(ice_operator *op, ice_local *triangles);
  void (*assemble)(ice_operator *op, const ice_jacobian *job);
  void (*multiply)(ice_queue *queue, const ice_product *product);
  /* These are called for both sets of patches. Rows that have no patches count as border. */
  void (*pass)(ice_operator *op, ice_tile_set patches, const ice_pass *pass);
  void (*smooth)(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job);
  /* Runs them one after another, in one kernel; NULL on the host. */
  void (*small_passes)(ice_queue *queue, const ice_small_passes *passes);

  /* CUDA graphs; NULL on the host. Work that is queued between the first two calls, none of which
   * may wait or allocate, is recorded in place of the last recording. The third runs it. */
  void (*begin_recording)(ice_queue *queue);
  void (*end_recording)(ice_queue *queue);
  void (*replay)(ice_queue *queue);
};

typedef struct {
  ice_local first, end;
} ice_patch_range;

static inline ice_patch_range ice_patches_in(const ice_sparse *matrix, ice_tile_set set) {
  const ice_patch_range border = {0, matrix->n_border_patches};
  const ice_patch_range interior = {matrix->n_border_patches, matrix->n_patches};
  return set == ICE_BORDER_TILES ? border : interior;
}

/* For the back ends that work in host memory. */
void ice_host_list_triangles(ice_operator *op, ice_local *triangles);

#endif
