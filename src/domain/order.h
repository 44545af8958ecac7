/* Partitioning by a space-filling curve: the order of the vertices along a Hilbert curve, and its
 * division among the ranks. */
#ifndef ICE_DOMAIN_ORDER_H
#define ICE_DOMAIN_ORDER_H

#include "mesh/mesh.h"

/* Collective. The position along the curve of each vertex of this rank's slab. It doesn't depend
 * on the number of ranks. The caller frees it. */
ice_global *ice_curve_positions(const ice_mesh *mesh);

/* Collective. Cuts the curve into tiles, and gives each rank a run of them with an even share of
 * the work. Returns the first position of each rank, and then the end. The caller frees it. */
ice_global *ice_partition(const ice_mesh *mesh, const ice_global *position, int tile_size);

#endif
