/* A mesh of those cells of a grid that have ice, with two triangles to a cell.
 *
 * Vertices and triangles are numbered row by row. The boundaries are west, east, south and north
 * where the mesh reaches those sides of the grid, and margin for the rest of its outline; one
 * without edges is left out. */
#ifndef ICE_MESH_MASKED_H
#define ICE_MESH_MASKED_H

#include "mesh/mesh.h"

/* Cells reach halfway to the points of their neighbours. The outermost end at their own. */
typedef struct {
  int64_t columns, rows; /* two or more */
  double *x, *y;         /* of the cells' points, ascending [m] */
  double beyond[2][2];   /* for x and y, as in ice_cell_axis */
  ice_slab known;        /* the rows that this rank has to know: ice_masked_rows() */
  bool *has_ice;         /* for each cell of those rows */
} ice_masked_grid;

/* A rank's share of the rows, with a neighbour on either side. */
ice_slab ice_masked_rows(const ice_comm *comm, int64_t rows);

/* Collective. Without any ice, the mesh is empty. It keeps a copy of the mask. */
void ice_mesh_masked(ice_mesh *mesh, const ice_comm *comm, const ice_masked_grid *grid);

#endif
