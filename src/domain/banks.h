/* Ordering a tile's triangles to avoid bank conflicts in a GPU's shared memory. */
#ifndef ICE_DOMAIN_BANKS_H
#define ICE_DOMAIN_BANKS_H

#include "base/types.h"

/* A triangle of a tile: its entry for ice_tile_plan.face, and its vertices within the tile. */
typedef struct {
  ice_local face;
  int32_t vertex[3];
} ice_tile_triangle;

/* Shared memory serves eight threads' 16-byte accesses at once if they fall in different banks,
 * which for vertices and their slots means different numbers modulo 8. This reorders the
 * triangles so that this mostly holds for each corner in each eight. */
void ice_spread_over_banks(ice_tile_triangle *triangles, int count);

#endif
