/* The mask is known only at the points of its cells. A finer raster may show rock anywhere else in
 * a cell at the margin, so those points stand for their cells. A coarser or shifted raster would
 * reach across the outline even from there, so it loses the grid points on the other side. */
#include "io/raster/masked_sample.h"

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

double *ice_raster_sample_in_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                  const ice_system *builder, const ice_vec2 *points, int64_t count,
                                  bool fill_from_nearest, ice_error *err) {
  ice_margin_sampling job = {ice_cell_mask_borrow(builder, mask), raster->by_nearest,
                             .points = points};
  job.is_at_margin = ice_system_array(builder, count, sizeof *job.is_at_margin);
  job.start = ice_system_array(builder, count + 1, sizeof *job.start);
  ICE_EACH(builder, count_samples, &job, (ice_local)count);
  const ice_local n_samples =
      builder->backend->prefix_sum(builder->queue, job.start, (ice_local)count);
  job.samples = ice_system_array(builder, n_samples, sizeof *job.samples);
  ICE_EACH(builder, list_samples, &job, (ice_local)count);

  const ice_raster inner = kept_to_side(*raster, mask, ICE_IN_MASK);
  job.found = ice_raster_sample(&inner, builder, job.samples, n_samples, fill_from_nearest, err);
  ice_system_release(builder, job.samples);
  job.values = ice_system_array(builder, count, sizeof *job.values);
  ICE_EACH(builder, blend_samples, &job, (ice_local)count);
  const void *scratch[] = {job.found, job.start, job.is_at_margin};
  for (int i = 0; i < ICE_COUNT(scratch); i++) ice_system_release(builder, scratch[i]);
  ice_cell_mask_give_back(builder, &job.mask);
  return job.values;
}

double *ice_raster_sample_off_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                   const ice_system *builder, const ice_vec2 *points, int64_t count,
                                   bool fill_from_nearest, ice_error *err) {
  ice_raster outer = kept_to_side(*raster, mask, ICE_OFF_MASK);
  outer.by_nearest |= outer.mask != NULL; /* a blend of the shore and the deep sea is neither */
  return ice_raster_sample(&outer, builder, points, count, fill_from_nearest, err);
}
