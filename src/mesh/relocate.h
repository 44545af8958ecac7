#ifndef ICE_MESH_RELOCATE_H
#define ICE_MESH_RELOCATE_H

#include "mesh/mesh.h"

/* Collective. This rank's slab of a field that is stored at nodes, averaged onto faces, or the
 * other way round. A node takes the plain mean of its triangles. The caller frees it. */
double *ice_mesh_relocated(const ice_mesh *mesh, const ice_field *field);

#endif
