#include "domain/banks.h"

#include "base/memory.h"

#include <string.h>

enum { BANKS = 8, ALL_BANKS = (1 << BANKS) - 1, NONE = -1 };

/* The triangles not yet placed, filed by the banks of their corners. */
typedef struct {
  int first[BANKS][BANKS][BANKS];    /* of a list that `next` continues */
  uint8_t third_banks[BANKS][BANKS]; /* those for which the list may not be empty */
  int *next;
} catalogue;

static int bank_of(const ice_tile_triangle *triangle, int corner) {
  return triangle->vertex[corner] % BANKS;
}

/* Takes a triangle that has each corner in one of the banks allowed for it. */
static int take(catalogue *c, unsigned firsts, unsigned seconds, unsigned thirds) {
  for (unsigned a_left = firsts; a_left; a_left &= a_left - 1)
    for (unsigned b_left = seconds; b_left; b_left &= b_left - 1) {
      const int a = __builtin_ctz(a_left), b = __builtin_ctz(b_left);
      if (!(c->third_banks[a][b] & thirds)) continue;
      const int third = __builtin_ctz(c->third_banks[a][b] & thirds), t = c->first[a][b][third];
      c->first[a][b][third] = c->next[t];
      if (c->next[t] == NONE) c->third_banks[a][b] &= ~(1U << third);
      return t;
    }
  return NONE;
}

void ice_spread_over_banks(ice_tile_triangle *triangles, int count) {
  ice_tile_triangle *given = ice_duplicate(triangles, count, sizeof *given);
  catalogue c = {.next = ice_alloc(count, sizeof *c.next)};
  memset(c.first, NONE, sizeof c.first);
  for (int t = count - 1; t >= 0; t--) {
    const int a = bank_of(&given[t], 0), b = bank_of(&given[t], 1), third = bank_of(&given[t], 2);
    c.next[t] = c.first[a][b][third];
    c.first[a][b][third] = t;
    c.third_banks[a][b] |= 1U << third;
  }

  unsigned unused[3] = {0};
  for (int place = 0; place < count; place++) {
    if (place % BANKS == 0) unused[0] = unused[1] = unused[2] = ALL_BANKS;
    int t = take(&c, unused[0], unused[1], unused[2]);
    /* Clashes are all put in the last corners, where several may cost no more than one. */
    if (t == NONE) t = take(&c, unused[0], unused[1], ALL_BANKS);
    if (t == NONE) t = take(&c, unused[0], ALL_BANKS, ALL_BANKS);
    if (t == NONE) t = take(&c, ALL_BANKS, ALL_BANKS, ALL_BANKS);
    triangles[place] = given[t];
    for (int i = 0; i < 3; i++) unused[i] &= ~(1U << bank_of(&given[t], i));
  }
  free(c.next);
  free(given);
}
