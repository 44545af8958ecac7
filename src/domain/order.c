#include "domain/order.h"

#include "base/memory.h"
#include "base/sort.h"
#include "physics/glacier.h"

#include <math.h>

/* The curve visits 2^22 cells a side, which over all of Antarctica are about a metre wide. */
enum { CURVE_LEVELS = 22, KEY_BITS = 2 * CURVE_LEVELS };

/* How far along the curve a cell lies. At each level the quadrant gives two bits, and turns or
 * mirrors the frame for the levels below. */
static uint64_t hilbert_key(uint32_t x, uint32_t y) {
  uint64_t key = 0;
  uint32_t swapped = 0, mirrored = 0;
  for (int level = CURVE_LEVELS - 1; level >= 0; level--) {
    const uint32_t x_bit = x >> level & 1, differ = (x ^ y) >> level & 1;
    const uint32_t right = x_bit ^ (differ & swapped) ^ mirrored, lower = right ^ differ ^ 1;
    key = key << 2 | right << 1 | differ;
    mirrored ^= right & lower;
    swapped ^= lower;
  }
  return key;
}

static ice_keyed *key_vertices(const ice_mesh *mesh) {
  const ice_range x = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->x});
  const ice_range y = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->y});
  const double cells_per_metre =
      ((1 << CURVE_LEVELS) - 1) / fmax(x.most - x.least, y.most - y.least);

  ice_keyed *keyed = ice_alloc(mesh->nodes.count, sizeof *keyed);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    keyed[v].key = hilbert_key((uint32_t)((mesh->x[v] - x.least) * cells_per_metre),
                               (uint32_t)((mesh->y[v] - y.least) * cells_per_metre));
  return keyed;
}

/* The splitters of a parallel histogram sort: the first key that each rank is to sort, so that all
 * get about as many. Each splitter gains one digit per round, from a count of the keys that share
 * its digits so far. */
static int64_t *find_splitters(const ice_mesh *mesh, const ice_keyed *keyed) {
  enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
  const int size = mesh->comm->size;
  int64_t *splitter = ice_alloc(size, sizeof *splitter), *below = ice_alloc(size, sizeof *below);
  for (int shift = KEY_BITS - DIGIT_BITS; shift >= 0 && size > 1; shift -= DIGIT_BITS) {
    int64_t(*count)[DIGITS] = ice_alloc(size, sizeof *count);
    for (ice_global v = 0; v < mesh->nodes.count; v++) {
      const int64_t prefix = (int64_t)(keyed[v].key >> shift & ~(uint64_t)(DIGITS - 1)) << shift;
      const int64_t r = ice_sorted_place(splitter, size, prefix);
      if (r < size && splitter[r] == prefix) count[r][(keyed[v].key >> shift) % DIGITS]++;
    }
    ice_comm_sum(mesh->comm, count[0], (int64_t)size * DIGITS);
    /* Downwards, as equal splitters share the first's counts. */
    for (int r = size - 1; r > 0; r--) {
      const int64_t *with_digit = count[ice_sorted_place(splitter, r + 1, splitter[r])];
      const int64_t wanted = ice_slab_of(mesh->nodes.total, r, size).first;
      int64_t digit = 0;
      while (digit < DIGITS - 1 && below[r] + with_digit[digit] <= wanted)
        below[r] += with_digit[digit++];
      splitter[r] += digit << shift;
    }
    free(count);
  }
  free(below);
  return splitter;
}

ice_global *ice_curve_positions(const ice_mesh *mesh) {
  ice_keyed *keyed = key_vertices(mesh);
  int64_t *splitter = find_splitters(mesh, keyed);
  ice_route route =
      ice_route_create(mesh->comm, splitter, (const int64_t *)&keyed->key, 2, mesh->nodes.count);
  free(splitter);

  /* Keys arrive in the order of their vertices, which therefore settles ties. */
  keyed = ice_route_send(&route, keyed, sizeof *keyed);
#pragma omp parallel for
  for (int64_t i = 0; i < route.n_received; i++) keyed[i].value = i;
  ice_sort_keyed(keyed, route.n_received, KEY_BITS);

  const ice_global first = ice_comm_sum_before(mesh->comm, route.n_received);
  ice_global *position = ice_alloc(route.n_received, sizeof *position);
#pragma omp parallel for
  for (int64_t i = 0; i < route.n_received; i++) position[keyed[i].value] = first + i;
  free(keyed);
  position = ice_route_reply(&route, position, sizeof *position);
  ice_route_free(&route);
  return position;
}

ice_global *ice_partition(const ice_mesh *mesh, const ice_global *position, int tile_size) {
  /* Sweeps skip a tile without ice, but it still takes memory, so it is not quite free. */
  enum { WORK_WITH_ICE = 4, WORK_WITHOUT = 1 };
  const int size = mesh->comm->size;
  ice_global *first = ice_alloc(size + 1, sizeof *first);
  first[size] = mesh->nodes.total;
  if (size == 1) return first;

  const int64_t n_tiles = (mesh->nodes.total + tile_size - 1) / tile_size;
  int64_t *work = ice_alloc(n_tiles, sizeof *work), total = 0;
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    work[position[v] / tile_size] +=
        ice_node_has_ice(mesh->fields, v) ? WORK_WITH_ICE : WORK_WITHOUT;
  ice_comm_sum(mesh->comm, work, n_tiles);
  for (int64_t t = 0; t < n_tiles; t++) total += work[t];

  int64_t tile = 0, done = 0;
  for (int r = 1; r < size; r++) {
    while (tile < n_tiles && done + work[tile] / 2 <= total * r / size) done += work[tile++];
    first[r] = ice_min(tile * tile_size, mesh->nodes.total);
  }
  free(work);
  return first;
}
