/* Planning the tiles of a domain. A tile's plan is the same on any number of ranks and threads. */
#ifndef ICE_DOMAIN_TILES_H
#define ICE_DOMAIN_TILES_H

#include "domain/domain.h"
#include "domain/tile.h"

/* Collective. Measures the tiles, so that the caller can see whether the largest will fit. `size`
 * must divide the tile size that the domain was made for. */
void ice_tiles_outline(ice_tile_plan *plan, const ice_domain *domain, int size);

/* Fills in an outline whose tiles are within ICE_TILE_MOST. For shared memory, it also lays out
 * the slots, and orders the elements so that neighbouring threads use different banks. */
void ice_tiles_fill(ice_tile_plan *plan, const ice_domain *domain, bool for_shared_memory);

void ice_tiles_free(ice_tile_plan *plan); /* accepts a zeroed plan */

#endif
