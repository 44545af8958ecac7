#ifndef ICE_MESH_OUTER_H
#define ICE_MESH_OUTER_H

#include "mesh/mesh.h"

/* Collective. Adds a boundary of all the edges that only one triangle has, those around holes
 * included. Their order is the same on any number of ranks. */
void ice_mesh_add_outer_boundary(ice_mesh *mesh, const char *name);

#endif
