/* Sampling a raster at scattered points.
 *
 * A rank's points may lie anywhere. So they first go to the ranks block by block of the raster,
 * and each rank reads no more than the windows around the points that it has received. */
#include "io/raster/sample.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "io/raster/blend.h"

#include <math.h>

/* Where a coordinate lies between two grid lines. */
typedef struct {
  int64_t cell;
  double share; /* of the way to the next line; NaN beyond the raster */
  double slack; /* the axis's tolerance, as such a share */
} crossing;

static crossing cross(const ice_raster *raster, int axis, double coordinate) {
  const ice_grid_axis *lines = &raster->axis[axis];
  const int64_t cell = ice_grid_cell(lines, coordinate);
  const double width = lines->at[cell + 1] - lines->at[cell];
  const double share = (coordinate - lines->at[cell]) / width, slack = lines->tolerance / width;
  const double reach = slack + (raster->by_nearest ? 0.5 : 0);
  const bool is_covered = share >= -reach && share <= 1 + reach;
  return (crossing){cell, is_covered ? fmax(0, fmin(share, 1)) : NAN, slack};
}

/* A gap spoils all that lies between it and its neighbour, but not the neighbour itself. */
static double between(double before, double after, crossing at) {
  if (at.share == 1 || (isnan(before) && at.share >= 1 - at.slack)) return after;
  if (at.share == 0 || (isnan(after) && at.share <= at.slack)) return before;
  return before + at.share * (after - before);
}

/* Returns whether some grid points are left out, and some are not. */
static bool weigh_by_side(const ice_raster *raster, crossing x, crossing y, ice_weights *weights) {
  *weights = ice_weights_at(x.share, y.share);
  const int all = ice_weights_count(*weights);
  for (int k = 0; k < 4; k++) {
    const ice_vec2 at = {raster->axis[0].at[x.cell + k % 2], raster->axis[1].at[y.cell + k / 2]};
    if (ice_cell_mask_side(raster->mask, at) != raster->side) weights->of[k] = 0;
  }
  const int kept = ice_weights_count(*weights);
  if (raster->by_nearest) ice_weights_keep_largest(weights);
  return kept > 0 && kept < all;
}

static double value_at(const ice_raster *raster, const ice_window *window, ice_vec2 point) {
  const crossing x = cross(raster, 0, point.x), y = cross(raster, 1, point.y);
  if (isnan(x.share) || isnan(y.share)) return NAN;
  const int64_t width = window->count[0];
  const double *south =
      window->values + (y.cell - window->first[1]) * width + (x.cell - window->first[0]);
  const double *north = south + width;
  ice_weights weights;
  if (raster->mask && weigh_by_side(raster, x, y, &weights))
    return ice_weighted_mean(weights, (double[]){south[0], south[1], north[0], north[1]});
  if (raster->by_nearest) return south[(y.share > 0.5) * width + (x.share > 0.5)];
  return between(between(south[0], south[1], x), between(north[0], north[1], x), y);
}

/* The block of each point, with the point's number. */
static ice_keyed *find_blocks(const ice_raster *raster, const ice_vec2 *points, int64_t count) {
  ice_keyed *blocks = ice_alloc(count, sizeof *blocks);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++) {
    const int64_t column = ice_grid_cell(&raster->axis[0], points[p].x) / ICE_RASTER_BLOCK;
    const int64_t row = ice_grid_cell(&raster->axis[1], points[p].y) / ICE_RASTER_BLOCK;
    blocks[p] = (ice_keyed){(uint64_t)(row * ice_raster_blocks_along(raster, 0) + column), p};
  }
  return blocks;
}

/* Gives each rank a run of blocks, with about as many points as any other rank gets. A block at
 * the end of a run is shared. */
static ice_route route_by_block(const ice_raster *raster, const ice_comm *comm,
                                const ice_vec2 *points, int64_t count) {
  if (comm->size == 1) return ice_route_create(comm, NULL, NULL, 1, count);
  const int64_t n_blocks = ice_raster_n_blocks(raster);
  ice_keyed *blocks = find_blocks(raster, points, count);
  int64_t *before = ice_alloc(n_blocks + 1, sizeof *before);
  for (int64_t p = 0; p < count; p++) before[blocks[p].key + 1]++;
  ice_comm_sum(comm, before, n_blocks + 1);
  for (int64_t block = 0; block < n_blocks; block++) before[block + 1] += before[block];

  int64_t *place = ice_alloc(count, sizeof *place);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++) {
    const int64_t *run = &before[blocks[p].key];
    place[p] = run[0] + (int64_t)(ice_hash(comm->rank, p) % (uint64_t)(run[1] - run[0]));
  }
  const ice_route route = ice_route_to_slabs(comm, before[n_blocks], place, 1, count);
  free(place);
  free(before);
  free(blocks);
  return route;
}

static ice_window window_around(const ice_raster *raster, const ice_vec2 *points,
                                const ice_keyed *members, int64_t count) {
  double west = INFINITY, east = -INFINITY, south = INFINITY, north = -INFINITY;
#pragma omp parallel for reduction(min : west, south) reduction(max : east, north)
  for (int64_t m = 0; m < count; m++) {
    const ice_vec2 point = points[members[m].value];
    west = fmin(west, point.x), east = fmax(east, point.x);
    south = fmin(south, point.y), north = fmax(north, point.y);
  }
  const ice_grid_axis *x = &raster->axis[0], *y = &raster->axis[1];
  const int64_t column = ice_grid_cell(x, west), row = ice_grid_cell(y, south);
  return (ice_window){{column, row},
                      {ice_grid_cell(x, east) + 2 - column, ice_grid_cell(y, north) + 2 - row},
                      NULL};
}

static void sample_by_block(const ice_raster *raster, const ice_vec2 *points, int64_t count,
                            double *values, ice_error *err) {
  ice_keyed *blocks = find_blocks(raster, points, count);
  ice_sort_keyed(blocks, count, 1 + ilogb((double)ice_raster_n_blocks(raster)));
  for (int64_t first = 0, end = 0; first < count && !err->status; first = end) {
    while (end < count && blocks[end].key == blocks[first].key) end++;
    ice_window window = window_around(raster, points, blocks + first, end - first);
    ice_raster_read(raster, &window, err);
#pragma omp parallel for
    for (int64_t m = first; m < end; m++)
      values[blocks[m].value] = value_at(raster, &window, points[blocks[m].value]);
    free(window.values);
  }
  free(blocks);
}

double *ice_raster_sample(const ice_raster *raster, const ice_comm *comm, const ice_vec2 *points,
                          int64_t count, bool fill_from_nearest, ice_error *err) {
  ice_route route = route_by_block(raster, comm, points, count);
  ice_vec2 *received =
      ice_route_send(&route, ice_duplicate(points, count, sizeof *points), sizeof *points);
  double *values = ice_alloc(route.n_received, sizeof *values);
  sample_by_block(raster, received, route.n_received, values, err);
  if (fill_from_nearest && !err->status)
    ice_raster_fill_gaps(raster, received, route.n_received, values, err);
  free(received);
  values = ice_route_reply(&route, values, sizeof *values);
  ice_route_free(&route);
  ice_agree(comm, err);
  return values;
}
