/* One thread's copy of the tile that it is working on. It stays in cache. */
#ifndef ICE_CPU_STAGED_TILE_H
#define ICE_CPU_STAGED_TILE_H

#include "backend/tiled.h"

typedef struct {
  ice_vec2 *position, *velocity, *before;
  ice_balance *balance; /* the halo has entries too, which nobody reads */
  ice_local *node;      /* the number of each vertex in the domain */
} ice_staged_tile;

#endif
