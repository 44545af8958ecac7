/* Where two parts of a mesh lie side by side without sharing their vertices. */
#ifndef ICE_MESH_SEAMS_H
#define ICE_MESH_SEAMS_H

#include "mesh/mesh.h"

/* Collective. Adds a boundary of the outer edges whose middle lies on another outer edge, to within
 * a hundredth of their size. Those of the mesh's own boundaries are rifts, and are passed over. */
void ice_mesh_add_seams(ice_mesh *mesh, const char *name);

#endif
