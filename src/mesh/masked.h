/* A mesh of those triangles of a grid that have ice at a corner.
 *
 * Each cell is cut from south-west to north-east. Vertices and triangles are numbered row by row.
 * The boundaries are west, east, south and north where the mesh reaches those sides of the grid,
 * and margin for the rest of its rim; one without edges is left out. */
#ifndef ICE_MESH_MASKED_H
#define ICE_MESH_MASKED_H

#include "mesh/mesh.h"

typedef struct {
  int64_t columns, rows; /* of grid points */
  double *x, *y;         /* ascending [m] */
  ice_slab known;        /* the rows that this rank has to know: ice_masked_rows() */
  bool *has_ice;         /* for each point of those rows */
} ice_masked_grid;

/* A rank's share of the rows, with the neighbours that it needs. */
ice_slab ice_masked_rows(const ice_comm *comm, int64_t rows);

/* Collective. Without any ice, the mesh is empty. */
void ice_mesh_masked(ice_mesh *mesh, const ice_comm *comm, const ice_masked_grid *grid);

#endif
