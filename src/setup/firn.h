/* Without a bed, ice that stands a little higher than it would float may hold firn, or be aground.
 * Aground, it is the fringe of ice that stands higher than any firn could explain. */
#ifndef ICE_SETUP_FIRN_H
#define ICE_SETUP_FIRN_H

#include "mesh/mesh.h"

/* Collective. Counts the vertices that may hold firn and are no such fringe: those that no chain of
 * their kind joins to higher ice, and those of triangles whose three heights are the same.
 *
 * `heights` has the height of the ice over where it would float [m], for this rank's vertices:
 * 0 for floating ice or none, and infinity for ice that is certainly grounded. */
int64_t ice_firn_count(const ice_mesh *mesh, const double *heights);

#endif
