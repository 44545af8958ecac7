#ifndef ICE_IO_RASTER_SAMPLE_H
#define ICE_IO_RASTER_SAMPLE_H

#include "io/raster/raster.h"

/* Collective. The raster's value at each of this rank's points, or NaN where it has none. With
 * `fill_from_nearest`, those take the value of the nearest grid point that has one. The caller
 * frees the result, even after a failure. */
double *ice_raster_sample(const ice_raster *raster, const ice_comm *comm, const ice_vec2 *points,
                          int64_t count, bool fill_from_nearest, ice_error *err);

/* Not collective. Replaces each NaN among the values at these points by the value of the nearest
 * grid point that has one; of several, the southernmost and then the westernmost. */
ice_status ice_raster_fill_gaps(const ice_raster *raster, const ice_vec2 *points, int64_t count,
                                double *values, ice_error *err);

#endif
