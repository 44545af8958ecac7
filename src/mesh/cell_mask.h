/* Which cells of a grid a mesh is made of. Only the ends of each run of cells along a row are kept.
 * Those are as few as the edges of the outline, so every rank holds them all. */
#ifndef ICE_MESH_CELL_MASK_H
#define ICE_MESH_CELL_MASK_H

#include "base/types.h"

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

bool ice_cell_mask_has(const ice_cell_mask *mask, int64_t column, int64_t row);

/* The last point at or before a coordinate, but never the last of all, and at least 0. */
int64_t ice_cell_axis_before(const ice_cell_axis *axis, double coordinate);

/* The cell that holds a coordinate. The outermost cells count as endless. */
int64_t ice_cell_axis_nearest(const ice_cell_axis *axis, double coordinate);

typedef enum { ICE_OFF_MASK, ICE_ON_OUTLINE, ICE_IN_MASK } ice_mask_side;

ice_mask_side ice_cell_mask_side(const ice_cell_mask *mask, ice_vec2 point);

#endif
