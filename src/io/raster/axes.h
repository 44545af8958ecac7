/* Finding out which axes of a dataset are x, y and time. Nothing here is collective. */
#ifndef ICE_IO_RASTER_AXES_H
#define ICE_IO_RASTER_AXES_H

#include "io/raster/grid.h"

#define ICE_NO_AXES_FOUND                                                                          \
  "no x and y coordinates fit two of those axes; for a raster, store each as a 1-D variable, or "  \
  "name them with 'x' and 'y' beside 'file'"

/* Whether x and y can be found, be they usable or not. */
bool ice_raster_has_axes(const ice_dataset *dataset, const ice_raster_options *options);

/* Sets the axes and the step of a raster whose dataset is open. */
ice_status ice_raster_read_axes(ice_raster *raster, const ice_raster_options *options,
                                ice_error *err);

/* The last grid line at or before a coordinate, but never the last of all, and at least 0. */
int64_t ice_grid_cell(const ice_grid_axis *axis, double coordinate);

#endif
