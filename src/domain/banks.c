#include "domain/banks.h"

#include "base/memory.h"

#include <string.h>

enum { BANKS = 8, PAIRS = BANKS * BANKS, NONE = -1 };

/* Sets of pairs of banks, for the second and third corners, are the bits of one word. */
static const uint64_t ALL_PAIRS = UINT64_MAX, WITH_SECOND_0 = 0xff,
                      WITH_THIRD_0 = 0x0101010101010101;

/* The triangles not yet placed, by the bank of the first corner and the pair of the others. */
typedef struct {
  int first[BANKS][PAIRS]; /* of a list that `next` continues */
  uint64_t filled[BANKS];  /* the pairs whose list is not empty */
  int *next;
} bank_lists;

static int bank_of(const ice_tile_triangle *triangle, int corner) {
  return triangle->vertex[corner] & (BANKS - 1);
}

/* Takes a triangle that has each corner in one of the banks allowed for it. */
static int take(bank_lists *c, unsigned firsts, uint64_t pairs) {
  for (; firsts; firsts &= firsts - 1) {
    const int bank = __builtin_ctz(firsts);
    if (!(c->filled[bank] & pairs)) continue;
    const int pair = __builtin_ctzll(c->filled[bank] & pairs), t = c->first[bank][pair];
    c->first[bank][pair] = c->next[t];
    c->filled[bank] ^= (uint64_t)(c->next[t] == NONE) << pair;
    return t;
  }
  return NONE;
}

void ice_spread_over_banks(ice_tile_triangle *triangles, int count) {
  ice_tile_triangle *given = ice_duplicate(triangles, count, sizeof *given);
  bank_lists c = {.next = ice_alloc(count, sizeof *c.next)};
  memset(c.first, NONE, sizeof c.first);
  for (int t = count - 1; t >= 0; t--) {
    const int bank = bank_of(&given[t], 0);
    const int pair = BANKS * bank_of(&given[t], 1) + bank_of(&given[t], 2);
    c.next[t] = c.first[bank][pair];
    c.first[bank][pair] = t;
    c.filled[bank] |= (uint64_t)1 << pair;
  }

  const unsigned all_banks = (1U << BANKS) - 1;
  unsigned firsts = 0;
  uint64_t seconds = 0, thirds = 0; /* the pairs in which that corner's bank is unused */
  for (int place = 0; place < count; place++) {
    if (place % BANKS == 0) firsts = all_banks, seconds = thirds = ALL_PAIRS;
    int t = take(&c, firsts, seconds & thirds);
    /* Conflicts are all put in the last corners, where several may cost no more than one. */
    if (t == NONE) t = take(&c, firsts, seconds);
    if (t == NONE) t = take(&c, firsts, ALL_PAIRS);
    if (t == NONE) t = take(&c, all_banks, ALL_PAIRS);
    triangles[place] = given[t];
    firsts &= ~(1U << bank_of(&given[t], 0));
    seconds &= ~(WITH_SECOND_0 << BANKS * bank_of(&given[t], 1));
    thirds &= ~(WITH_THIRD_0 << bank_of(&given[t], 2));
  }
  free(c.next);
  free(given);
}
