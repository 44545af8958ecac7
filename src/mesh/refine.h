#ifndef ICE_MESH_REFINE_H
#define ICE_MESH_REFINE_H

#include "mesh/mesh.h"
#include "physics/settings.h"

/* Collective. Uniform refinement, which splits each triangle in four: triangle t becomes 4t to 4t
 * + 3. The old vertices keep their numbers, and the midpoints follow in the order of mesh/edges.h.
 * Fields are interpolated as the equations would, which for friction may be by its square root. */
void ice_mesh_refine(ice_mesh *mesh, const ice_physics *physics);

#endif
