/* The prolongator P, which carries the rigid motion of each aggregate to the nodes in and around
 * it: smoothed aggregation, after Vanek, Mandel and Brezina (1996, Computing 56, 179). */
#ifndef ICE_ALGEBRA_TRANSFER_H
#define ICE_ALGEBRA_TRANSFER_H

#include "algebra/pattern.h"
#include "algebra/sparse.h"

enum { ICE_NO_TARGET = UINT8_MAX };

typedef struct {
  ice_sparse a, p, r;            /* R is the transpose of P */
  const ice_local *aggregate_of; /* each node's aggregate, the ghosts of A included */
  uint8_t *target;          /* for each entry of A, the entry of its row of P that it adds to */
  const ice_vec2 *position; /* of the nodes, with the ghosts of the matrix at hand */
  ice_vec2 *centre;         /* of the aggregates, with the ghosts of P */
  float *inverse;           /* of each diagonal block of a coarse A */
  float weight;             /* of the Jacobi step that smooths P */
} ice_transfer;

ICE_POINTWISE void ice_find_centre(const ice_transfer *job, ice_local aggregate) {
  const ice_local first = job->r.start[aggregate], end = job->r.start[aggregate + 1];
  ice_vec2 sum = {0, 0};
  for (ice_local e = first; e < end; e++) {
    sum.x += job->position[job->r.column[e]].x;
    sum.y += job->position[job->r.column[e]].y;
  }
  job->centre[aggregate].x = sum.x / (end - first);
  job->centre[aggregate].y = sum.y / (end - first);
}

/* P reaches only along strong connections. A neighbour whose aggregate it misses is counted into
 * the node's own, so that P still carries every rigid motion of the whole ice. */
ICE_POINTWISE void ice_choose_targets(const ice_transfer *job, ice_local row) {
  const ice_local first = job->p.start[row];
  const ice_local end = (ice_local)ice_min(job->p.start[row + 1], first + ICE_NO_TARGET);
  const ice_local own =
      job->aggregate_of[row] == ICE_NO_INDEX
          ? end
          : ice_find_column(job->p.global_column, first, end, job->aggregate_of[row]);
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const ice_local aggregate = job->aggregate_of[job->a.column[e]];
    ice_local at = ice_find_column(job->p.global_column, first, end, aggregate);
    if (at == end || job->p.global_column[at] != aggregate)
      at = aggregate == ICE_NO_INDEX ? end : own;
    job->target[e] = (uint8_t)(at == end ? ICE_NO_TARGET : at - first);
  }
}

/* With T the tentative prolongator (the rigid motions) and D the diagonal of A, P = D^-1 (D -
 * weight A) T. Written so, it also leaves out the motions that a node is not free to make. */
ICE_POINTWISE void ice_smooth_row(const ice_transfer *job, ice_local row, ice_block_kind kind) {
  const int size = ice_height(kind);
  const ice_block inverse = kind == ICE_FINE
                                ? ice_vertex_block_invert(ice_diagonal_load(&job->a, row, kind))
                                : ice_block_load(job->inverse, row, size, size);
  const ice_local first = job->p.start[row], count = job->p.start[row + 1] - first;
  for (ice_local k = 0; k < count; k++) {
    const ice_vec2 centre = job->centre[job->p.column[first + k]];
    ice_block sum = ice_no_block();
    for (ice_local e = job->a.start[row]; e < job->a.start[row + 1] && k < ICE_NO_TARGET; e++) {
      if (job->target[e] != k) continue;
      const ice_local other = job->a.column[e];
      const float east = (float)((job->position[other].x - centre.x) / ICE_LEVER_UNIT);
      const float north = (float)((job->position[other].y - centre.y) / ICE_LEVER_UNIT);
      ice_block moved = ice_entry_load(&job->a, e, kind);
      moved.column[2] = ice_motion_add(ice_motion_add(moved.column[2], -north, moved.column[0]),
                                       east, moved.column[1]);
      sum = ice_block_add(sum, other == row ? 1 - job->weight : -job->weight, moved);
    }
    ice_entry_store(&job->p, first + k, ice_kind_to(size),
                    ice_block_multiply(ice_no_block(), inverse, sum, size));
  }
}

ICE_POINTWISE void ice_smooth_prolongator(const ice_transfer *job, ice_local row) {
  if (job->a.kind == ICE_FINE)
    ice_smooth_row(job, row, ICE_FINE);
  else
    ice_smooth_row(job, row, ICE_COARSE);
}

/* Of a coarse level. */
ICE_POINTWISE void ice_invert_diagonal(const ice_transfer *job, ice_local row) {
  ice_block_store(job->inverse, row, 3, 3,
                  ice_block_invert(ice_diagonal_load(&job->a, row, ICE_COARSE)));
}

#endif
