/* Where two parts of a mesh lie side by side, or overlap, without sharing their vertices. */
#ifndef ICE_MESH_SEAMS_H
#define ICE_MESH_SEAMS_H

#include "mesh/mesh.h"

/* Collective. Adds two boundaries. The one named `seams` has the outer edges whose middle lies on
 * another outer edge, to within a hundredth of their size. The one named `overlap` has an outer
 * edge that lies deeper than that within other triangles, if there is any.
 *
 * Rifts are no seams. They are those of the mesh's own boundaries that run along a seam, or for
 * which `has_condition` is set. */
void ice_mesh_add_seams(ice_mesh *mesh, const bool *has_condition, const char *seams,
                        const char *overlap);

#endif
