/* Irregular meshes, on which a fault cannot hide behind the symmetry of a grid. */
#ifndef ICE_MESH_ROUGH_H
#define ICE_MESH_ROUGH_H

#include "mesh/mesh.h"

/* Takes a mesh that ice_mesh_rectangle() made with these arguments. Moves its vertices at random,
 * those on a side along that side; picks each cell's diagonal at random; and lets about half of
 * the triangles run clockwise. The result is the same on any number of ranks. */
void ice_mesh_roughen(ice_mesh *mesh, const double x[2], const double y[2], double spacing,
                      uint64_t seed);

/* Rotates a mesh counter-clockwise about the origin [radians]. Its fields stay as they are. */
void ice_mesh_rotate(ice_mesh *mesh, double angle);

#endif
