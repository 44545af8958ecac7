/* Planning the tiles of a domain. A tile's plan is the same on any number of ranks and threads, and
 * with any builder. Its arrays are the builder's. */
#ifndef ICE_PARTITION_TILES_H
#define ICE_PARTITION_TILES_H

#include "partition/builder.h"

/* Collective. Measures the tiles, so that the caller can see whether the largest will fit. `size`
 * must divide the tile size that the domain was made for. Then either fill or drop the outline. */
ice_tiling ice_tiles_outline(const ice_system *builder, const ice_domain *domain, int size);
void ice_tiles_drop(const ice_system *builder, const ice_tiling *outline);

/* Takes over an outline whose tiles are within ICE_TILE_MOST. For shared memory, it also lays out
 * the slots, and orders the elements so that neighbouring threads use different banks. */
ice_tile_plan ice_tiles_fill(const ice_system *builder, ice_tiling outline, bool for_shared_memory);

/* Moves a plan that the host has made to a system's back end. */
void ice_tiles_send(const ice_system *system, ice_tile_plan *plan, ice_local n_owned);

/* A copy on the host of a system's plan, with no arrays but `tiles` and `face`. */
ice_tile_plan ice_tiles_fetch_faces(const ice_system *system);

/* For a plan on the host; a GPU's goes with its queue. Accepts a zeroed one. */
void ice_tiles_free(ice_tile_plan *plan);

#endif
