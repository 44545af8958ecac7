/* A variable on a grid whose lines run along x and y, however its file stores it. */
#ifndef ICE_IO_RASTER_GRID_H
#define ICE_IO_RASTER_GRID_H

#include "base/raster_options.h"
#include "io/cf/packing.h"
#include "io/cf/time_axis.h"

/* The grid lines across x, or across y. */
typedef struct {
  int64_t count;
  double *at;       /* ascending [m] */
  double tolerance; /* within which a point counts as on a line [m] */
  int stored_axis;
  bool reversed; /* the file has them descending */
} ice_grid_axis;

typedef struct {
  ice_dataset dataset;
  ice_grid_axis axis[2]; /* x and y */
  int step_axis;         /* the stored axis of time, or -1 */
  ice_axis_kind steps;   /* what that axis is, unless one step was asked for */
  int64_t step;          /* along it, that windows are read from; it may be changed at any time */
  bool is_uniform;       /* it has no grid, but one number for each step */
  ice_packing packing;
  bool by_nearest; /* it is sampled at the nearest grid point, and not bilinearly */
} ice_raster;

#endif
