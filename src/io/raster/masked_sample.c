/* The mask is known only at the points of its cells. A finer raster may show rock anywhere else in
 * a cell at the margin, so those points stand for their cells. A coarser or shifted raster would
 * reach across the outline even from there, so it loses the grid points on the other side. */
#include "io/raster/masked_sample.h"

#include "base/memory.h"
#include "io/raster/blend.h"
#include "io/raster/sample.h"

/* A raster with cells over this many times as wide as the mask's, such as a climate model's, does
 * not resolve the outline. Leaving out its points would only put steps into it. */
static const double COARSEST = 4;

static double mean_spacing(const double *at, int64_t count) {
  return (at[count - 1] - at[0]) / (double)(count - 1);
}

static bool has_every_line(const ice_grid_axis *lines, const ice_cell_axis *of_mask) {
  for (const double *at = of_mask->at; at < of_mask->at + of_mask->count; at++) {
    const double *around = &lines->at[ice_grid_cell(lines, *at)];
    if (*at != around[0] && *at != around[1]) return false;
  }
  return true;
}

/* On the mask's own grid, which is the usual case, no point would be left out. */
static ice_raster kept_to_side(ice_raster raster, const ice_cell_mask *mask, ice_mask_side side) {
  bool is_own_grid = true, is_too_coarse = false;
  for (int i = 0; i < 2; i++) {
    const ice_grid_axis *lines = &raster.axis[i];
    const ice_cell_axis *of_mask = &mask->axis[i];
    is_own_grid = is_own_grid && has_every_line(lines, of_mask);
    is_too_coarse |= mean_spacing(lines->at, lines->count) >
                     (COARSEST + 0.01) * mean_spacing(of_mask->at, of_mask->count);
  }
  raster.mask = is_own_grid || is_too_coarse ? NULL : mask;
  raster.side = side;
  return raster;
}

/* The four cells whose points surround a point. */
typedef struct {
  int64_t column, row; /* of the south-west one */
  ice_weights weights; /* of those in the mask */
  bool is_at_margin;   /* some other would have had a weight */
} stencil;

static double share_after(const ice_cell_axis *axis, int64_t before, double coordinate) {
  return (coordinate - axis->at[before]) / (axis->at[before + 1] - axis->at[before]);
}

static stencil stencil_at(const ice_cell_mask *mask, ice_vec2 point, bool by_nearest) {
  const ice_cell_axis *x = &mask->axis[0], *y = &mask->axis[1];
  stencil s = {.column = ice_cell_axis_before(x, point.x), .row = ice_cell_axis_before(y, point.y)};
  s.weights = ice_weights_at(share_after(x, s.column, point.x), share_after(y, s.row, point.y));
  for (int k = 0; k < 4; k++) {
    if (s.weights.of[k] == 0 || ice_cell_mask_has(mask, s.column + k % 2, s.row + k / 2)) continue;
    s.weights.of[k] = 0;
    s.is_at_margin = true;
  }
  if (by_nearest) ice_weights_keep_largest(&s.weights);
  return s;
}

/* Where the samples of each point start, and then their total. */
static int64_t *count_samples(const ice_cell_mask *mask, const ice_vec2 *points, int64_t count,
                              bool by_nearest, bool *is_at_margin) {
  int64_t *start = ice_alloc(count + 1, sizeof *start);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++) {
    const stencil s = stencil_at(mask, points[p], by_nearest);
    is_at_margin[p] = s.is_at_margin;
    start[p + 1] = s.is_at_margin ? ice_weights_count(s.weights) : 1;
  }
  for (int64_t p = 0; p < count; p++) start[p + 1] += start[p];
  return start;
}

static void list_cells(const ice_cell_mask *mask, stencil s, ice_vec2 *samples) {
  for (int k = 0; k < 4; k++)
    if (s.weights.of[k] > 0)
      *samples++ = (ice_vec2){mask->axis[0].at[s.column + k % 2], mask->axis[1].at[s.row + k / 2]};
}

static double blend_cells(stencil s, const double *samples) {
  double values[4];
  for (int k = 0; k < 4; k++) values[k] = s.weights.of[k] > 0 ? *samples++ : 0;
  return ice_weighted_mean(s.weights, values);
}

double *ice_raster_sample_in_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                  const ice_comm *comm, const ice_vec2 *points, int64_t count,
                                  bool fill_from_nearest, ice_error *err) {
  const bool by_nearest = raster->by_nearest;
  bool *is_at_margin = ice_alloc(count, sizeof *is_at_margin);
  int64_t *start = count_samples(mask, points, count, by_nearest, is_at_margin);
  ice_vec2 *samples = ice_alloc(start[count], sizeof *samples);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++)
    if (is_at_margin[p])
      list_cells(mask, stencil_at(mask, points[p], by_nearest), samples + start[p]);
    else
      samples[start[p]] = points[p];

  const ice_raster inner = kept_to_side(*raster, mask, ICE_IN_MASK);
  double *found = ice_raster_sample(&inner, comm, samples, start[count], fill_from_nearest, err);
  free(samples);
  double *values = ice_alloc(count, sizeof *values);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++)
    values[p] = is_at_margin[p]
                    ? blend_cells(stencil_at(mask, points[p], by_nearest), found + start[p])
                    : found[start[p]];
  free(found);
  free(start);
  free(is_at_margin);
  return values;
}

double *ice_raster_sample_off_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                   const ice_comm *comm, const ice_vec2 *points, int64_t count,
                                   bool fill_from_nearest, ice_error *err) {
  ice_raster outer = kept_to_side(*raster, mask, ICE_OFF_MASK);
  outer.by_nearest |= outer.mask != NULL; /* a blend of the shore and the deep sea is neither */
  return ice_raster_sample(&outer, comm, points, count, fill_from_nearest, err);
}
