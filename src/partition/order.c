#include "partition/order.h"

#include <math.h>

/* The splitters of a parallel histogram sort: the first key that each rank is to sort, so that all
 * get about as many. Each splitter gains one digit per round, from a count of the keys that share
 * its digits so far. */
static int64_t *find_splitters(const ice_mesh *mesh, const uint64_t *keys) {
  enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
  const int size = mesh->comm->size;
  int64_t *splitter = ice_alloc(size, sizeof *splitter), *below = ice_alloc(size, sizeof *below);
  for (int shift = ICE_CURVE_KEY_BITS - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
    int64_t(*count)[DIGITS] = ice_alloc(size, sizeof *count);
    for (ice_global v = 0; v < mesh->nodes.count; v++) {
      const int64_t prefix = (int64_t)(keys[v] >> shift & ~(uint64_t)(DIGITS - 1)) << shift;
      const int64_t r = ice_sorted_place(splitter, size, prefix);
      if (r < size && splitter[r] == prefix) count[r][(keys[v] >> shift) % DIGITS]++;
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

/* Sorts the curve's keys, which it takes over, and finds their positions from its `first` on. */
static void position_keys(const ice_system *builder, ice_curve *curve, ice_local count) {
  curve->order = builder->backend->order(builder->queue, curve->keys, count, ICE_CURVE_KEY_BITS);
  curve->position = ice_system_array(builder, count, sizeof *curve->position);
  ICE_EACH(builder, position_key, curve, count);
  ice_system_release(builder, curve->order);
}

/* Keys arrive in the order of their vertices, which therefore settles ties. */
static void position_among_ranks(const ice_system *builder, ice_curve *curve,
                                 const ice_mesh *mesh) {
  uint64_t *keys = ice_builder_fetch(builder, curve->keys, mesh->nodes.count, sizeof *keys);
  int64_t *splitter = find_splitters(mesh, keys);
  ice_route route =
      ice_route_create(mesh->comm, splitter, (const int64_t *)keys, 1, mesh->nodes.count);
  free(splitter);
  keys = ice_route_send(&route, keys, sizeof *keys);
  curve->keys = ice_builder_send(builder, keys, route.n_received, sizeof *keys);
  curve->first = ice_comm_sum_before(mesh->comm, route.n_received);
  position_keys(builder, curve, (ice_local)route.n_received);
  ice_global *found = ice_builder_fetch(builder, curve->position, route.n_received, sizeof *found);
  curve->position = ice_route_reply(&route, found, sizeof *found);
  ice_route_free(&route);
}

ice_curve ice_curve_create(const ice_system *builder, const ice_mesh *mesh) {
  const ice_range x = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->x});
  const ice_range y = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->y});
  const ice_local count = (ice_local)mesh->nodes.count;
  ice_curve curve = {.least = {x.least, y.least},
                     .cells_per_metre =
                         ((1 << ICE_CURVE_LEVELS) - 1) / fmax(x.most - x.least, y.most - y.least)};
  curve.x = ice_system_borrow(builder, mesh->x, count, sizeof *mesh->x);
  curve.y = ice_system_borrow(builder, mesh->y, count, sizeof *mesh->y);
  curve.keys = ice_system_array(builder, count, sizeof *curve.keys);
  ICE_EACH(builder, key_vertex, &curve, count);
  if (mesh->comm->size == 1)
    position_keys(builder, &curve, count);
  else
    position_among_ranks(builder, &curve, mesh);
  return (ice_curve){curve.x, curve.y, .position = curve.position};
}

ice_global *ice_partition(const ice_mesh *mesh, const ice_global *position, int tile_size) {
  /* Sweeps skip a tile without ice, but it still takes memory, so it is not quite free. */
  enum { WORK_WITH_ICE = 4, WORK_WITHOUT = 1 };
  const int size = mesh->comm->size;
  ice_global *first = ice_alloc(size + 1, sizeof *first);
  first[size] = mesh->nodes.total;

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
