/* The order of a tile's triangles on a GPU.
 *
 * Shared memory serves eight threads' 16-byte accesses at once if they fall in different banks,
 * which for vertices and their slots means different numbers modulo 8. Triangles are taken in such
 * an order that this mostly holds for each corner in each eight. */
#ifndef ICE_DOMAIN_BANKS_H
#define ICE_DOMAIN_BANKS_H

#include "domain/tile.h"

/* A triangle of a tile: its entry for ice_tile_plan.face, and its vertices within the tile. */
typedef struct __attribute__((aligned(16))) {
  ice_local face;
  int32_t vertex[3];
} ice_tile_triangle;

enum { ICE_BANKS = 8, ICE_BANK_PAIRS = ICE_BANKS * ICE_BANKS, ICE_NO_TRIANGLE = ICE_TILE_MOST };

/* The triangles not yet taken, by the bank of the first corner and the pair of the others. A set of
 * such pairs is the bits of one word. */
typedef struct {
  const ice_tile_triangle *triangles;
  uint16_t *next;                            /* for each of them, in its list */
  uint16_t first[ICE_BANKS][ICE_BANK_PAIRS]; /* of each list that is not empty */
  uint64_t filled[ICE_BANKS];                /* the pairs that have such a list */
  /* What is unused so far in this eight: banks of the first corner, and pairs for each other. */
  unsigned firsts;
  uint64_t seconds, thirds;
} ice_bank_lists;

ICE_POINTWISE int ice_lowest_bit(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll((long long)bits) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

ICE_POINTWISE int ice_bank_of(ice_tile_triangle triangle, int corner) {
  return triangle.vertex[corner] & (ICE_BANKS - 1);
}

/* Once it has its `triangles` and `next`. */
ICE_POINTWISE void ice_bank_lists_make(ice_bank_lists *lists, int count) {
  lists->firsts = 0, lists->seconds = lists->thirds = 0;
  for (int bank = 0; bank < ICE_BANKS; bank++) lists->filled[bank] = 0;
  for (int t = count - 1; t >= 0; t--) {
    const ice_tile_triangle triangle = lists->triangles[t];
    const int bank = ice_bank_of(triangle, 0);
    const int pair = ICE_BANKS * ice_bank_of(triangle, 1) + ice_bank_of(triangle, 2);
    lists->next[t] =
        lists->filled[bank] >> pair & 1 ? lists->first[bank][pair] : (uint16_t)ICE_NO_TRIANGLE;
    lists->first[bank][pair] = (uint16_t)t;
    lists->filled[bank] |= (uint64_t)1 << pair;
  }
}

/* Takes a triangle that has each corner in one of the banks allowed for it, if there is one. */
ICE_POINTWISE int ice_bank_lists_try(ice_bank_lists *lists, unsigned firsts, uint64_t pairs) {
  for (; firsts; firsts &= firsts - 1) {
    const int bank = ice_lowest_bit(firsts);
    if (!(lists->filled[bank] & pairs)) continue;
    const int pair = ice_lowest_bit(lists->filled[bank] & pairs), t = lists->first[bank][pair];
    lists->first[bank][pair] = lists->next[t];
    lists->filled[bank] ^= (uint64_t)(lists->next[t] == ICE_NO_TRIANGLE) << pair;
    return t;
  }
  return ICE_NO_TRIANGLE;
}

/* The triangle for a place in the tile. Places must be asked for in turn. */
ICE_POINTWISE ice_tile_triangle ice_bank_lists_take(ice_bank_lists *lists, int place) {
  const unsigned all_banks = (1U << ICE_BANKS) - 1;
  const uint64_t all_pairs = UINT64_MAX, with_second_0 = 0xff, with_third_0 = 0x0101010101010101;
  if (place % ICE_BANKS == 0) lists->firsts = all_banks, lists->seconds = lists->thirds = all_pairs;
  int t = ice_bank_lists_try(lists, lists->firsts, lists->seconds & lists->thirds);
  /* Conflicts are all put in the last corners, where several may cost no more than one. */
  if (t == ICE_NO_TRIANGLE) t = ice_bank_lists_try(lists, lists->firsts, lists->seconds);
  if (t == ICE_NO_TRIANGLE) t = ice_bank_lists_try(lists, lists->firsts, all_pairs);
  if (t == ICE_NO_TRIANGLE) t = ice_bank_lists_try(lists, all_banks, all_pairs);
  const ice_tile_triangle triangle = lists->triangles[t];
  lists->firsts &= ~(1U << ice_bank_of(triangle, 0));
  lists->seconds &= ~(with_second_0 << ICE_BANKS * ice_bank_of(triangle, 1));
  lists->thirds &= ~(with_third_0 << ice_bank_of(triangle, 2));
  return triangle;
}

#endif
