/* Filling the gaps of a raster from the nearest data. */
#ifndef ICE_IO_RASTER_GAPS_H
#define ICE_IO_RASTER_GAPS_H

#include "io/raster/raster.h"

/* Not collective. Replaces each NaN among the values at these points by the value of the nearest
 * grid point that has one; of several, the southernmost and then the westernmost. */
ice_status ice_raster_fill_gaps(const ice_raster *raster, const ice_vec2 *points, int64_t count,
                                double *values, ice_error *err);

#endif
