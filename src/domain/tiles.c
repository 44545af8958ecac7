#include "domain/tiles.h"

#include "base/memory.h"

#include <string.h>

/* A triangle of a tile: its entry for ice_tile_plan.face, and its vertices within the tile. */
typedef struct {
  ice_local face;
  int32_t vertex[3];
} tile_triangle;

/* One tile's triangles and halo, in the order in which its vertices come upon them. */
typedef struct {
  tile_triangle *triangles;
  ice_local *halo;
  int n_triangles, n_halo;
  int *seen; /* a hash table of places in `halo`, plus one */
  unsigned seen_mask;
} tile_contents;

static bool tile_owns(const ice_tile *tile, ice_local node) {
  return node >= tile->first_node && node < tile->first_node + tile->n_owned;
}

static int vertex_within_tile(tile_contents *s, const ice_tile *tile, ice_local node) {
  if (tile_owns(tile, node)) return node - tile->first_node;
  unsigned at = (unsigned)node * 0x9e3779b1U >> 8;
  while (s->seen[at & s->seen_mask] && s->halo[s->seen[at & s->seen_mask] - 1] != node) at++;
  int *entry = &s->seen[at & s->seen_mask];
  if (!*entry) {
    s->halo[s->n_halo] = node;
    *entry = ++s->n_halo;
  }
  return tile->n_owned + *entry - 1;
}

static tile_contents list_contents(const ice_domain *domain, const ice_tile *tile) {
  const ice_local *start = &domain->corners.start[tile->first_node];
  const int64_t n_corners = start[tile->n_owned] - start[0];
  tile_contents s = {.seen_mask = 15};
  while (s.seen_mask < 2 * n_corners) s.seen_mask = 2 * s.seen_mask + 1;
  s.triangles = ice_resize(NULL, n_corners, sizeof *s.triangles);
  s.halo = ice_resize(NULL, 2 * n_corners, sizeof *s.halo);
  s.seen = ice_alloc((int64_t)s.seen_mask + 1, sizeof *s.seen);

  /* A triangle is listed at the first of its corners that the tile owns. A branch would often be
   * mispredicted here, so each is written down, and kept by counting it. */
  for (ice_local k = start[0]; k < start[tile->n_owned]; k++) {
    const ice_local corner = domain->corners.member[k], *node = domain->triangles[corner / 3];
    const unsigned v = node[corner % 3] - tile->first_node;
    bool listed = false;
    for (int i = 0; i < 3; i++) listed |= (unsigned)(node[i] - tile->first_node) < v;
    s.triangles[s.n_triangles].face = corner / 3;
    s.n_triangles += !listed;
  }
  for (tile_triangle *t = s.triangles; t < s.triangles + s.n_triangles; t++) {
    const ice_local *node = domain->triangles[t->face];
    if (!tile_owns(tile, node[0])) t->face = ~t->face;
    for (int i = 0; i < 3; i++) t->vertex[i] = vertex_within_tile(&s, tile, node[i]);
  }
  return s;
}

static void free_contents(tile_contents *s) {
  free(s->triangles);
  free(s->halo);
  free(s->seen);
}

/* Vertices get their slots in groups, each as deep as its busiest vertex needs. Returns how many
 * slots that makes, and unless `runs` is NULL, sets where each vertex's begin. */
static int lay_out_slots(const ice_domain *domain, const ice_tile *tile, ice_slot_run *runs) {
  const ice_local *start = &domain->corners.start[tile->first_node];
  int n_slots = 0;
  for (int group = 0; group < tile->n_owned; group += ICE_SLOT_STRIDE) {
    int64_t depth = 0;
    for (int v = group; v < ice_min(group + ICE_SLOT_STRIDE, tile->n_owned); v++) {
      depth = ice_max(depth, start[v + 1] - start[v]);
      if (runs) runs[v].first = (uint16_t)(n_slots + v - group);
    }
    n_slots += ICE_SLOT_STRIDE * (int)depth;
  }
  return n_slots;
}

/* Returns whether the tile reads ghosts. */
static bool measure_tile(const ice_domain *domain, ice_tile *tile) {
  tile_contents s = list_contents(domain, tile);
  tile->n_halo = s.n_halo;
  tile->n_elements = s.n_triangles;
  tile->n_slots = lay_out_slots(domain, tile, NULL);
  bool reads_ghosts = false;
  for (int h = 0; h < s.n_halo; h++) reads_ghosts |= s.halo[h] >= domain->n_owned;
  free_contents(&s);
  return reads_ghosts;
}

static void append_tile(ice_tile_plan *plan, ice_tile tile) {
  tile.first_halo = plan->n_halo;
  tile.first_element = plan->n_elements;
  plan->tiles[plan->n_tiles++] = tile;
  plan->n_halo += tile.n_halo;
  plan->n_elements += (tile.n_elements + ICE_ELEMENT_ALIGN - 1) & -ICE_ELEMENT_ALIGN;
  plan->largest.nodes = ice_max(plan->largest.nodes, tile.n_owned + tile.n_halo);
  plan->largest.elements = ice_max(plan->largest.elements, tile.n_elements);
  plan->largest.slots = ice_max(plan->largest.slots, tile.n_slots);
}

void ice_tiles_outline(ice_tile_plan *plan, const ice_domain *domain, int size) {
  const ice_local count = (domain->n_owned + size - 1) / size;
  ice_tile *along_curve = ice_alloc(count, sizeof *along_curve);
  bool *on_border = ice_alloc(count, sizeof *on_border);
  size_t shortage = 0;
#pragma omp parallel for schedule(guided)
  for (ice_local t = 0; t < count; t++) {
    along_curve[t].first_node = t * size;
    along_curve[t].n_owned = (int32_t)ice_min(size, domain->n_owned - t * size);
    ICE_NOTING_SHORTAGE(&shortage, on_border[t] = measure_tile(domain, &along_curve[t]));
  }
  if (shortage) ice_memory_run_out(shortage);

  *plan = (ice_tile_plan){.size = size, .tiles = ice_alloc(count, sizeof *plan->tiles)};
  for (ice_local t = 0; t < count; t++)
    if (on_border[t]) append_tile(plan, along_curve[t]);
  plan->n_border = plan->n_tiles;
  for (ice_local t = 0; t < count; t++)
    if (!on_border[t]) append_tile(plan, along_curve[t]);
  free(on_border);
  free(along_curve);

  int64_t largest[] = {plan->largest.nodes, plan->largest.elements, plan->largest.slots};
  ice_comm_max(domain->mesh->comm, largest, ICE_COUNT(largest));
  plan->largest = (ice_tile_extent){largest[0], largest[1], largest[2]};
}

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

static int bank_of(const tile_triangle *triangle, int corner) {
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

/* Shared memory serves eight threads' 16-byte accesses at once if they fall in different banks,
 * which for vertices and their slots means different numbers modulo 8. This reorders the
 * triangles so that this mostly holds for each corner in each eight. */
static void spread_over_banks(tile_triangle *triangles, int count) {
  tile_triangle *given = ice_duplicate(triangles, count, sizeof *given);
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

static void fill_tile(ice_tile_plan *plan, const ice_domain *domain, const ice_tile *tile) {
  tile_contents s = list_contents(domain, tile);
  ice_slot_run *runs = plan->slots ? plan->slots + tile->first_node : NULL;
  if (runs) {
    lay_out_slots(domain, tile, runs);
    spread_over_banks(s.triangles, s.n_triangles);
  }
  for (int h = 0; h < s.n_halo; h++) plan->halo[tile->first_halo + h] = s.halo[h];
  for (int e = 0; e < s.n_triangles; e++) {
    plan->face[tile->first_element + e] = s.triangles[e].face;
    for (int i = 0; i < 3; i++) {
      const int v = s.triangles[e].vertex[i];
      const int slot = runs && v < tile->n_owned ? runs[v].first + ICE_SLOT_STRIDE * runs[v].count++
                                                 : ICE_NO_SLOT;
      plan->corners[i][tile->first_element + e] = (ice_tile_corner){(uint16_t)v, (uint16_t)slot};
    }
  }
  free_contents(&s);
}

void ice_tiles_fill(ice_tile_plan *plan, const ice_domain *domain, bool for_shared_memory) {
  plan->halo = ice_alloc(plan->n_halo, sizeof *plan->halo);
  plan->face = ice_alloc(plan->n_elements, sizeof *plan->face);
  for (int i = 0; i < 3; i++)
    plan->corners[i] = ice_alloc(plan->n_elements, sizeof **plan->corners);
  if (for_shared_memory) plan->slots = ice_alloc(domain->n_owned, sizeof *plan->slots);
  size_t shortage = 0;
#pragma omp parallel for schedule(guided)
  for (ice_local t = 0; t < plan->n_tiles; t++)
    ICE_NOTING_SHORTAGE(&shortage, fill_tile(plan, domain, &plan->tiles[t]));
  if (shortage) ice_memory_run_out(shortage);
}

void ice_tiles_free(ice_tile_plan *plan) {
  free(plan->tiles);
  free(plan->halo);
  for (int i = 0; i < 3; i++) free(plan->corners[i]);
  free(plan->face);
  free(plan->slots);
  *plan = (ice_tile_plan){0};
}
