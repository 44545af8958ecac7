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

/* Makes such a mesh irregular, so that a fault cannot hide behind the symmetry of a grid. It takes
 * the same arguments. Moves its vertices at random, those on a side along that side; picks each
 * cell's diagonal at random; and lets about half of the triangles run clockwise. The result is the
 * same on any number of ranks. */
void ice_mesh_roughen(ice_mesh *mesh, const double x[2], const double y[2], double spacing,
                      uint64_t seed);

/* Rotates a mesh counter-clockwise about the origin [radians]. Its fields stay as they are. */
void ice_mesh_rotate(ice_mesh *mesh, double angle);

#endif
