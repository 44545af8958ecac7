#ifndef ICE_SETUP_REFINE_H
#define ICE_SETUP_REFINE_H

#include "partition/builder.h"

/* Collective. Uniform refinement, which at each level splits each triangle in four: triangle t
 * becomes 4t to 4t + 3. The old vertices keep their numbers, and the midpoints follow in the order
 * of ice_edges. Fields are interpolated as the equations would, which for friction may be by its
 * square root.
 *
 * On several ranks, the builder must be the host. After a GPU's fault the mesh is fit only to be
 * freed, so finish the builder before using it. */
void ice_mesh_refine(const ice_system *builder, ice_mesh *mesh, const ice_physics *physics,
                     int64_t levels);

#endif
