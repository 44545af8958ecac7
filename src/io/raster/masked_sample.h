/* Sampling a raster on one side of a mask's outline, where thickness and bed may jump. Both are
 * collective, and otherwise work like ice_raster_sample(). */
#ifndef ICE_IO_RASTER_MASKED_SAMPLE_H
#define ICE_IO_RASTER_MASKED_SAMPLE_H

#include "io/raster/sample.h"

/* For points in the mask's cells, or on their outline. Within half a cell of that, a value is
 * interpolated between those at the points of the mask's cells. */
double *ice_raster_sample_in_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                  const ice_system *builder, const ice_vec2 *points, int64_t count,
                                  bool fill_from_nearest, ice_error *err);

/* For the points of cells that the mask leaves out. */
double *ice_raster_sample_off_mask(const ice_raster *raster, const ice_cell_mask *mask,
                                   const ice_system *builder, const ice_vec2 *points, int64_t count,
                                   bool fill_from_nearest, ice_error *err);

#endif
