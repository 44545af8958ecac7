/* The loops that sample a raster at scattered points, a block of it at a time. */
#ifndef ICE_MESH_SAMPLING_H
#define ICE_MESH_SAMPLING_H

#include "base/atomic.h"
#include "mesh/blend.h"
#include "mesh/cell_mask.h"

#include <math.h>

/* The side of the squares in which a raster is read, so that no read needs much memory. */
enum { ICE_RASTER_BLOCK = 512 };

typedef struct {
  int64_t count;
  const double *at; /* ascending [m] */
  double tolerance; /* within which a point counts as on a line [m] */
} ice_grid_lines;

/* Where a block's points end in their order, and how far their cells reach along x and y: from the
 * block's far side backwards, and from its near side on. All are 0 if it has no points. */
typedef struct {
  int64_t end, backwards[2], forwards[2];
} ice_block_use;

typedef struct {
  ice_grid_lines axis[2];
  int64_t blocks_across;
  bool by_nearest, has_mask;
  ice_cell_mask mask; /* grid points that are not on this `side` of it are left out */
  ice_mask_side side;

  const ice_vec2 *points; /* [m] */
  ice_local count;
  ice_local *block_of;
  uint64_t *keys;         /* the same, to be sorted */
  const ice_local *order; /* of the points, by block; NULL if there is only one */
  ice_block_use *blocks;

  ice_local first;       /* in that order, of the points in the window */
  int64_t corner[2];     /* its first grid point */
  int64_t width;         /* in grid points */
  const double *window;  /* x runs fastest */
  double *values;        /* at the points */
  ice_local *meets_gaps; /* a flag */
} ice_raster_job;

ICE_POINTWISE void ice_find_block(const ice_raster_job *job, ice_local p) {
  const int64_t cell[2] = {ice_interval_of(job->axis[0].at, job->axis[0].count, job->points[p].x),
                           ice_interval_of(job->axis[1].at, job->axis[1].count, job->points[p].y)};
  const int64_t block =
      cell[1] / ICE_RASTER_BLOCK * job->blocks_across + cell[0] / ICE_RASTER_BLOCK;
  job->block_of[p] = (ice_local)block;
  if (job->keys) job->keys[p] = (uint64_t)block;
  for (int i = 0; i < 2 && job->blocks; i++) {
    ice_atomic_max(&job->blocks[block].backwards[i], ICE_RASTER_BLOCK - cell[i] % ICE_RASTER_BLOCK);
    ice_atomic_max(&job->blocks[block].forwards[i], cell[i] % ICE_RASTER_BLOCK + 1);
  }
}

ICE_POINTWISE ice_local ice_point_in_order(const ice_raster_job *job, ice_local m) {
  return job->order ? job->order[m] : m;
}

ICE_POINTWISE void ice_end_block(const ice_raster_job *job, ice_local m) {
  const ice_local block = job->block_of[ice_point_in_order(job, m)];
  if (m + 1 == job->count || job->block_of[ice_point_in_order(job, m + 1)] != block)
    job->blocks[block].end = m + 1;
}

/* Where a coordinate lies between two grid lines. */
typedef struct {
  int64_t cell;
  double share; /* of the way to the next line; NaN beyond the raster */
  double slack; /* the axis's tolerance, as such a share */
} ice_grid_crossing;

ICE_POINTWISE ice_grid_crossing ice_cross_grid(const ice_raster_job *job, int axis,
                                               double coordinate) {
  const ice_grid_lines *lines = &job->axis[axis];
  const int64_t cell = ice_interval_of(lines->at, lines->count, coordinate);
  const double width = lines->at[cell + 1] - lines->at[cell];
  const double share = (coordinate - lines->at[cell]) / width, slack = lines->tolerance / width;
  const double reach = slack + (job->by_nearest ? 0.5 : 0);
  const bool is_covered = share >= -reach && share <= 1 + reach;
  const ice_grid_crossing crossing = {cell, is_covered ? ice_greater(ice_lesser(share, 1), 0) : NAN,
                                      slack};
  return crossing;
}

/* A gap spoils all that lies between it and its neighbour, but not the neighbour itself. */
ICE_POINTWISE double ice_between_lines(double before, double after, ice_grid_crossing at) {
  if (at.share == 1 || (isnan(before) && at.share >= 1 - at.slack)) return after;
  if (at.share == 0 || (isnan(after) && at.share <= at.slack)) return before;
  return before + at.share * (after - before);
}

/* Returns whether some grid points are left out, and some are not. */
ICE_POINTWISE bool ice_weigh_by_side(const ice_raster_job *job, ice_grid_crossing x,
                                     ice_grid_crossing y, ice_weights *weights) {
  *weights = ice_weights_at(x.share, y.share);
  const int all = ice_weights_count(*weights);
  for (int k = 0; k < 4; k++) {
    const ice_vec2 at = {job->axis[0].at[x.cell + k % 2], job->axis[1].at[y.cell + k / 2]};
    if (ice_cell_mask_side(&job->mask, at) != job->side) weights->of[k] = 0;
  }
  const int kept = ice_weights_count(*weights);
  if (job->by_nearest) ice_weights_keep_largest(weights);
  return kept > 0 && kept < all;
}

ICE_POINTWISE double ice_window_value(const ice_raster_job *job, ice_vec2 point) {
  const ice_grid_crossing x = ice_cross_grid(job, 0, point.x), y = ice_cross_grid(job, 1, point.y);
  if (isnan(x.share) || isnan(y.share)) return NAN;
  const double *south =
      job->window + (y.cell - job->corner[1]) * job->width + (x.cell - job->corner[0]);
  const double *north = south + job->width;
  const double around[4] = {south[0], south[1], north[0], north[1]};
  ice_weights weights;
  if (job->has_mask && ice_weigh_by_side(job, x, y, &weights))
    return ice_weighted_mean(weights, around);
  if (job->by_nearest) return south[(y.share > 0.5) * job->width + (x.share > 0.5)];
  return ice_between_lines(ice_between_lines(around[0], around[1], x),
                           ice_between_lines(around[2], around[3], x), y);
}

ICE_POINTWISE void ice_sample_window(const ice_raster_job *job, ice_local i) {
  const ice_local p = ice_point_in_order(job, job->first + i);
  job->values[p] = ice_window_value(job, job->points[p]);
  if (isnan(job->values[p])) ice_atomic_set_flag(job->meets_gaps);
}

#endif
