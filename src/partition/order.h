/* Partitioning by a space-filling curve: the order of the vertices along a Hilbert curve, and its
 * division among the ranks. */
#ifndef ICE_PARTITION_ORDER_H
#define ICE_PARTITION_ORDER_H

#include "partition/builder.h"

/* Collective. Finds the `position` along the curve of each vertex of this rank's slab, which
 * doesn't depend on the number of ranks. That array is the builder's on one rank, and the host's on
 * several. The caller releases it, and gives back the `x` and `y` that the builder has borrowed. */
ice_curve ice_curve_create(const ice_system *builder, const ice_mesh *mesh);

/* Collective. Cuts the curve into tiles, and gives each rank a run of them with an even share of
 * the work. Returns the first position of each rank, and then the end. The caller frees it. */
ice_global *ice_partition(const ice_mesh *mesh, const ice_global *position, int tile_size);

#endif
