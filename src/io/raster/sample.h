#ifndef ICE_IO_RASTER_SAMPLE_H
#define ICE_IO_RASTER_SAMPLE_H

#include "io/raster/raster.h"
#include "partition/builder.h"

/* Collective. The raster's value at each of this rank's points, or NaN where it has none. With
 * `fill_from_nearest`, those take the value of the nearest grid point that has one. The points and
 * the result are the builder's, which on several ranks must be the host. The caller releases the
 * result, even after a failure. */
double *ice_raster_sample(const ice_raster *raster, const ice_system *builder,
                          const ice_vec2 *points, int64_t count, bool fill_from_nearest,
                          ice_error *err);

/* Not collective. Replaces each NaN among the values at these points by the value of the nearest
 * grid point that has one; of several, the southernmost and then the westernmost. */
ice_status ice_raster_fill_gaps(const ice_raster *raster, const ice_vec2 *points, int64_t count,
                                double *values, ice_error *err);

/* The builder's view of a mask. Giving back accepts a zeroed one. */
ice_cell_mask ice_cell_mask_borrow(const ice_system *builder, const ice_cell_mask *mask);
void ice_cell_mask_give_back(const ice_system *builder, const ice_cell_mask *borrowed);

#endif
