/* What algebraic multigrid needs of a processor, beyond the loops that are written once. */
#ifndef ICE_BACKEND_ALGEBRA_H
#define ICE_BACKEND_ALGEBRA_H

#include "backend/backend.h"

struct ice_algebra {
  /* Copies out the domain's triangles. */
  void (*list_triangles)(ice_operator *op, ice_local *triangles);
  /* Sets matrix->within_tile, which has space for 8 more entries; NULL if it has no use for it. */
  void (*index_tiles)(ice_operator *op, const ice_sparse *matrix);
  void (*assemble)(ice_operator *op, const ice_jacobian *job);
  void (*multiply)(ice_queue *queue, const ice_product *product);
  /* Call it for the interior, and then for the border. Rows that have no tiles count as border. */
  void (*pass)(ice_operator *op, ice_tile_set tiles, const ice_pass *pass);
  /* Runs them one after another, in one kernel; NULL on the host. */
  void (*small_passes)(ice_queue *queue, const ice_small_passes *passes);

  /* CUDA graphs; NULL on the host. Work that is queued between the first two calls, none of which
   * may wait or allocate, is recorded in place of the last recording. The third runs it. */
  void (*begin_recording)(ice_queue *queue);
  void (*end_recording)(ice_queue *queue);
  void (*replay)(ice_queue *queue);
};

/* For the back ends that work in host memory. */
void ice_host_list_triangles(ice_operator *op, ice_local *triangles);
void ice_host_multiply(ice_queue *queue, const ice_product *product);

#endif
