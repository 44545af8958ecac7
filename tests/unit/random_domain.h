/* Seeded random meshes, divided among however many ranks the test was started on. */
#ifndef ICE_TESTS_RANDOM_DOMAIN_H
#define ICE_TESTS_RANDOM_DOMAIN_H

#include "random_mesh.h"

#include "app/launch.h"
#include "partition/subdomain.h"

static ice_comm ranks;
static ice_system host; /* a builder on those */

static inline int join_ranks(void **state) {
  (void)state;
  ice_error err = {0};
  if (ice_launch_start(&ranks, &err)) return -1;
  host = ice_builder_on_host(&ranks);
  /* A rank that went on to the next test would leave the others waiting. */
  return ranks.size > 1 ? setenv("CMOCKA_TEST_ABORT", "1", 1) : 0;
}

static inline int leave_ranks(void **state) {
  (void)state;
  ice_launch_stop();
  return 0;
}

typedef struct {
  uint64_t round;
  int tile_size;
  ice_mesh whole; /* every rank has its own copy, to check against */
  ice_mesh slabs;
  ice_domain domain;
} random_domain;

/* Ice covers what lies east of a random vertex, so that the work is uneven. */
static inline void spread_over_ranks(random_domain *part, uint64_t seed) {
  ice_mesh *whole = &part->whole, *slabs = &part->slabs;
  const double margin = whole->x[random_below(&seed, (int)whole->nodes.total)];
  double *thickness = ice_mesh_new_field(whole, ICE_FIELD_THICKNESS, ICE_AT_NODES);
  for (ice_global v = 0; v < whole->nodes.total; v++) thickness[v] = whole->x[v] > margin;

  ice_mesh_create(slabs, &ranks, whole->nodes.total, whole->faces.total);
  const size_t bytes = slabs->nodes.count * sizeof(double);
  memcpy(slabs->x, whole->x + slabs->nodes.first, bytes);
  memcpy(slabs->y, whole->y + slabs->nodes.first, bytes);
  memcpy(ice_mesh_new_field(slabs, ICE_FIELD_THICKNESS, ICE_AT_NODES),
         thickness + slabs->nodes.first, bytes);
  memcpy(slabs->triangles, whole->triangles + slabs->faces.first,
         slabs->faces.count * sizeof *slabs->triangles);
}

/* Frees the domain of the round before. Ranks that share a core are slow, and get fewer rounds. */
static inline bool next_random_domain(random_domain *part) {
  ice_domain_free(&part->domain);
  ice_mesh_free(&part->slabs);
  ice_mesh_free(&part->whole);
  if (part->round == (ranks.size == 1 ? 100 : 15)) return false;
  uint64_t seed = ice_hash(++part->round, ranks.size);
  const int across = 1 + random_below(&seed, 30), along = 1 + random_below(&seed, 30);
  part->tile_size = 1 + random_below(&seed, part->round % 2 ? 20 : 400);
  part->whole = part->round % 5 ? random_rectangle(across, along, seed)
                                : random_wheel(4 + 2 * across, along, seed);
  spread_over_ranks(part, seed);
  ice_domain_create(&part->domain, &host, &part->slabs, part->tile_size, &(ice_error){0});
  return true;
}

#define FOR_EACH_RANDOM_DOMAIN(part) for (random_domain part = {0}; next_random_domain(&(part));)

#endif
