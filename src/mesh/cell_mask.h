/* Which cells of a grid a mesh is made of. Only the ends of each run of cells along a row are kept.
 * Those are as few as the edges of the outline, so every rank holds them all. */
#ifndef ICE_MESH_CELL_MASK_H
#define ICE_MESH_CELL_MASK_H

#include "base/sort.h"

/* The coordinates of the cells' points along one axis. A cell reaches halfway to the next point. */
typedef struct {
  int64_t count; /* two or more */
  double *at;    /* ascending [m] */
  double
      beyond[2]; /* the points before the first and after the last; those two if there are none */
} ice_cell_axis;

typedef struct {
  ice_cell_axis axis[2]; /* x and y */
  int64_t *row_start;    /* in `changes`, for each row and one more */
  int64_t *changes;      /* for each run, its first column and the one after its last */
} ice_cell_mask;

void ice_cell_mask_destroy(ice_cell_mask *mask); /* accepts NULL */

ICE_POINTWISE bool ice_cell_mask_has(const ice_cell_mask *mask, int64_t column, int64_t row) {
  const int64_t *start = &mask->row_start[row];
  return ice_sorted_place(mask->changes + start[0], start[1] - start[0], column + 1) % 2;
}

/* The last point at or before a coordinate, but never the last of all, and at least 0. */
ICE_POINTWISE int64_t ice_cell_axis_before(const ice_cell_axis *axis, double coordinate) {
  return ice_interval_of(axis->at, axis->count, coordinate);
}

/* The cell that holds a coordinate. The outermost cells count as endless. */
ICE_POINTWISE int64_t ice_cell_axis_nearest(const ice_cell_axis *axis, double coordinate) {
  const int64_t before = ice_cell_axis_before(axis, coordinate);
  return before + (coordinate > (axis->at[before] + axis->at[before + 1]) / 2);
}

typedef enum { ICE_OFF_MASK, ICE_ON_OUTLINE, ICE_IN_MASK } ice_mask_side;

ICE_POINTWISE ice_mask_side ice_cell_mask_side(const ice_cell_mask *mask, ice_vec2 point) {
  const double rounding = 0.01; /* of coordinates in single precision, as a share of a cell */
  const ice_cell_axis *x = &mask->axis[0], *y = &mask->axis[1];
  const double dx = rounding * (x->at[1] - x->at[0]), dy = rounding * (y->at[1] - y->at[0]);
  const int64_t west = ice_cell_axis_nearest(x, point.x - dx);
  const int64_t east = ice_cell_axis_nearest(x, point.x + dx);
  const int64_t south = ice_cell_axis_nearest(y, point.y - dy);
  const int64_t north = ice_cell_axis_nearest(y, point.y + dy);
  const bool is_in = ice_cell_mask_has(mask, west, south);
  for (int64_t row = south; row <= north; row++)
    for (int64_t column = west; column <= east; column++)
      if (ice_cell_mask_has(mask, column, row) != is_in) return ICE_ON_OUTLINE;
  return is_in ? ICE_IN_MASK : ICE_OFF_MASK;
}

#endif
