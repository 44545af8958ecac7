/* A variable on a grid whose lines run along x and y, however its file stores it. */
#ifndef ICE_IO_RASTER_RASTER_H
#define ICE_IO_RASTER_RASTER_H

#include "io/cf/packing.h"
#include "io/cf/time_axis.h"
#include "io/raster/options.h"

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

/* Collective. Reads the grid but no values. Close the raster even after a failure. */
ice_status ice_raster_open(ice_raster *raster, const ice_comm *comm, const char *path,
                           const char *variable, const ice_raster_options *options, ice_error *err);
void ice_raster_close(ice_raster *raster);

/* Collective. Whether a variable is to be read as a raster, as opposed to holding one number, or a
 * value for each node or face of the mesh. Its shape decides. */
ice_status ice_raster_detect(const ice_mesh *mesh, const char *path, const char *variable,
                             const ice_raster_options *options, bool *is_raster, ice_error *err);

/* A rectangle of grid points. */
typedef struct {
  int64_t first[2], count[2]; /* along x and y */
  double *values;             /* x runs fastest; unpacked, in the file's unit, and NaN in gaps */
} ice_window;

/* The side of the squares in which a raster is read, so that no read needs much memory. */
enum { ICE_RASTER_BLOCK = 512 };

static inline int64_t ice_raster_blocks(const ice_raster *raster, int axis) {
  return (raster->axis[axis].count - 1) / ICE_RASTER_BLOCK + 1;
}

/* Allocates the window's values and reads them. The caller frees them, even after a failure. */
ice_status ice_raster_read(const ice_raster *raster, ice_window *window, ice_error *err);

/* The number of a uniform raster; unpacked, in the file's unit, and NaN in a gap. */
double ice_raster_read_uniform(const ice_raster *raster, ice_error *err);

/* The last grid line at or before a coordinate, but never the last of all, and at least 0. */
int64_t ice_grid_cell(const ice_grid_axis *axis, double coordinate);

/* Collective. The raster's value at each of this rank's points, or NaN where it has none. With
 * `fill_from_nearest`, those take the value of the nearest grid point that has one. The caller
 * frees the result, even after a failure. */
double *ice_raster_sample(const ice_raster *raster, const ice_comm *comm, const ice_vec2 *points,
                          int64_t count, bool fill_from_nearest, ice_error *err);

#endif
