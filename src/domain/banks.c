#include "domain/banks.h"

#include "base/memory.h"

#include <string.h>

enum { BANKS = 8, ALL_BANKS = (1 << BANKS) - 1, NONE = -1 };

/* Every way to place a triangle, as 3 * triangle + rotation, filed by the banks of its corners. */
typedef struct {
  int first[BANKS][BANKS][BANKS];    /* of a list that `next` continues */
  uint8_t third_banks[BANKS][BANKS]; /* those for which the list may not be empty */
  int *next;
  bool *taken; /* for each triangle */
} catalogue;

static int bank_of(const ice_tile_triangle *triangles, int placing, int corner) {
  return triangles[placing / 3].vertex[(placing + corner) % 3] % BANKS;
}

/* A placing of a triangle not yet taken, with each corner in one of the banks allowed for it. */
static int find_placing(catalogue *c, unsigned firsts, unsigned seconds, unsigned thirds) {
  for (unsigned a_left = firsts; a_left; a_left &= a_left - 1)
    for (unsigned b_left = seconds; b_left; b_left &= b_left - 1) {
      const int a = __builtin_ctz(a_left), b = __builtin_ctz(b_left);
      while (c->third_banks[a][b] & thirds) {
        const int third = __builtin_ctz(c->third_banks[a][b] & thirds);
        int *first = &c->first[a][b][third];
        while (*first != NONE && c->taken[*first / 3]) *first = c->next[*first];
        if (*first != NONE) return *first;
        c->third_banks[a][b] &= ~(1U << third);
      }
    }
  return NONE;
}

void ice_spread_over_banks(ice_tile_triangle *triangles, int count) {
  ice_tile_triangle *given = ice_duplicate(triangles, count, sizeof *given);
  catalogue c = {.next = ice_alloc(3 * (int64_t)count, sizeof *c.next),
                 .taken = ice_alloc(count, sizeof *c.taken)};
  memset(c.first, NONE, sizeof c.first);
  for (int placing = 3 * count - 1; placing >= 0; placing--) {
    const int a = bank_of(given, placing, 0), b = bank_of(given, placing, 1);
    const int third = bank_of(given, placing, 2);
    c.next[placing] = c.first[a][b][third];
    c.first[a][b][third] = placing;
    c.third_banks[a][b] |= 1U << third;
  }

  unsigned unused[3] = {0};
  for (int t = 0; t < count; t++) {
    if (t % BANKS == 0) unused[0] = unused[1] = unused[2] = ALL_BANKS;
    int placing = find_placing(&c, unused[0], unused[1], unused[2]);
    /* Clashes are all put in the last corners, where several may cost no more than one. */
    if (placing == NONE) placing = find_placing(&c, unused[0], unused[1], ALL_BANKS);
    if (placing == NONE) placing = find_placing(&c, unused[0], ALL_BANKS, ALL_BANKS);
    if (placing == NONE) placing = find_placing(&c, ALL_BANKS, ALL_BANKS, ALL_BANKS);
    c.taken[placing / 3] = true;
    triangles[t].face = given[placing / 3].face;
    for (int i = 0; i < 3; i++) {
      triangles[t].vertex[i] = given[placing / 3].vertex[(placing + i) % 3];
      unused[i] &= ~(1U << bank_of(given, placing, i));
    }
  }
  free(c.taken);
  free(c.next);
  free(given);
}
