#include "mesh/cell_mask.h"

#include "base/sort.h"

#include <stdlib.h>

void ice_cell_mask_destroy(ice_cell_mask *mask) {
  if (!mask) return;
  for (int i = 0; i < 2; i++) free(mask->axis[i].at);
  free(mask->row_start);
  free(mask->changes);
  free(mask);
}

bool ice_cell_mask_has(const ice_cell_mask *mask, int64_t column, int64_t row) {
  const int64_t *start = &mask->row_start[row];
  return ice_sorted_place(mask->changes + start[0], start[1] - start[0], column + 1) % 2;
}

int64_t ice_cell_axis_before(const ice_cell_axis *axis, double coordinate) {
  return ice_interval_of(axis->at, axis->count, coordinate);
}

int64_t ice_cell_axis_nearest(const ice_cell_axis *axis, double coordinate) {
  const int64_t before = ice_cell_axis_before(axis, coordinate);
  return before + (coordinate > (axis->at[before] + axis->at[before + 1]) / 2);
}

ice_mask_side ice_cell_mask_side(const ice_cell_mask *mask, ice_vec2 point) {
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
