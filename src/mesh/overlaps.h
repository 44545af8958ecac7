/* Parts of a mesh that lie over one another, found from its outer edges alone. */
#ifndef ICE_MESH_OVERLAPS_H
#define ICE_MESH_OVERLAPS_H

#include "mesh/outer.h"

/* The first outer edge whose triangle is covered by another, or -1. Each is probed `depths` inside
 * its middle and its ends [m], unless that is 0. */
int64_t ice_find_overlap(const ice_outer_edge *edges, const ice_segment *segments,
                         const double *depths, int64_t count);

#endif
