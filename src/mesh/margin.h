/* The loops that replace each point at the margin of a mask by the points of the mask's cells
 * around it, and afterwards blend what was sampled at those. */
#ifndef ICE_MESH_MARGIN_H
#define ICE_MESH_MARGIN_H

#include "mesh/blend.h"
#include "mesh/cell_mask.h"

typedef struct {
  ice_cell_mask mask;
  bool by_nearest;
  const ice_vec2 *points; /* [m] */
  bool *is_at_margin;
  ice_local *start; /* of each point's samples, and then their total */
  ice_vec2 *samples;
  const double *found; /* at those */
  double *values;      /* at the points */
} ice_margin_sampling;

/* The four cells whose points surround a point. */
typedef struct {
  int64_t column, row; /* of the south-west one */
  ice_weights weights; /* of those in the mask */
  bool is_at_margin;   /* some other would have had a weight */
} ice_cells_around;

ICE_POINTWISE double ice_share_after(const ice_cell_axis *axis, int64_t before, double coordinate) {
  return (coordinate - axis->at[before]) / (axis->at[before + 1] - axis->at[before]);
}

ICE_POINTWISE ice_cells_around ice_cells_around_point(const ice_margin_sampling *job, ice_local p) {
  const ice_cell_axis *x = &job->mask.axis[0], *y = &job->mask.axis[1];
  const ice_vec2 point = job->points[p];
  const int64_t column = ice_cell_axis_before(x, point.x), row = ice_cell_axis_before(y, point.y);
  ice_cells_around s = {
      column, row,
      ice_weights_at(ice_share_after(x, column, point.x), ice_share_after(y, row, point.y)), false};
  for (int k = 0; k < 4; k++) {
    if (s.weights.of[k] == 0 || ice_cell_mask_has(&job->mask, column + k % 2, row + k / 2))
      continue;
    s.weights.of[k] = 0;
    s.is_at_margin = true;
  }
  if (job->by_nearest) ice_weights_keep_largest(&s.weights);
  return s;
}

ICE_POINTWISE void ice_count_samples(const ice_margin_sampling *job, ice_local p) {
  const ice_cells_around s = ice_cells_around_point(job, p);
  job->is_at_margin[p] = s.is_at_margin;
  job->start[p] = s.is_at_margin ? ice_weights_count(s.weights) : 1;
}

ICE_POINTWISE void ice_list_samples(const ice_margin_sampling *job, ice_local p) {
  ice_vec2 *samples = job->samples + job->start[p];
  if (!job->is_at_margin[p]) {
    *samples = job->points[p];
    return;
  }
  const ice_cells_around s = ice_cells_around_point(job, p);
  for (int k = 0; k < 4; k++) {
    const ice_vec2 at = {job->mask.axis[0].at[s.column + k % 2],
                         job->mask.axis[1].at[s.row + k / 2]};
    if (s.weights.of[k] > 0) *samples++ = at;
  }
}

ICE_POINTWISE void ice_blend_samples(const ice_margin_sampling *job, ice_local p) {
  const double *found = job->found + job->start[p];
  if (!job->is_at_margin[p]) {
    job->values[p] = *found;
    return;
  }
  const ice_cells_around s = ice_cells_around_point(job, p);
  double values[4];
  for (int k = 0; k < 4; k++) values[k] = s.weights.of[k] > 0 ? *found++ : 0;
  job->values[p] = ice_weighted_mean(s.weights, values);
}

#endif
