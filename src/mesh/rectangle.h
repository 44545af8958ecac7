/* The built-in mesh: a rectangle with the boundaries west, east, south and north. */
#ifndef ICE_MESH_RECTANGLE_H
#define ICE_MESH_RECTANGLE_H

#include "mesh/mesh.h"

/* The fewest equal cells, none longer than `spacing`, that span a range. It is a double because
 * a slip in a deck can ask for more than any integer holds. */
double ice_rectangle_cells(const double range[2], double spacing);

/* Vertices run along x first. The diagonals mirror each other about the middle of the y range, so
 * that a symmetric channel has a symmetric answer. */
void ice_mesh_rectangle(ice_mesh *mesh, const ice_comm *comm, const double x[2], const double y[2],
                        double spacing);

#endif
