#include "mesh/outer.h"

#include "base/hash.h"
#include "base/memory.h"
#include "comm/route.h"

enum { FACES_AT_ONCE = 1 << 20 }; /* bounds the memory for what their corners send */

/* Every rank has as many batches as the first, whose slab is the longest. */
static ice_global count_batches(const ice_mesh *mesh) {
  return (ice_slab_of(mesh->faces.total, 0, mesh->comm->size).count - 1) / FACES_AT_ONCE + 1;
}

static ice_slab faces_of_batch(const ice_mesh *mesh, ice_global batch) {
  const ice_global first = ice_min(batch * FACES_AT_ONCE, mesh->faces.count);
  return (ice_slab){mesh->faces.count, first, ice_min(FACES_AT_ONCE, mesh->faces.count - first)};
}

typedef struct {
  ice_global vertex;
  uint64_t neighbours;
} corner_hash;

/* The triangles around an inner vertex name each of its neighbours twice, so their hashes cancel.
 * That finds the outer vertices without a list of all edges, which would dwarf the mesh. */
static uint64_t *hash_neighbours(const ice_mesh *mesh) {
  uint64_t *sums = ice_alloc(mesh->nodes.count, sizeof *sums);
  for (ice_global batch = 0; batch < count_batches(mesh); batch++) {
    const ice_slab faces = faces_of_batch(mesh, batch);
    corner_hash *corners = ice_alloc(3 * faces.count, sizeof *corners);
#pragma omp parallel for
    for (ice_global f = 0; f < faces.count; f++) {
      const ice_global *node = mesh->triangles[faces.first + f];
      const uint64_t all = ice_hash(0, node[0]) ^ ice_hash(0, node[1]) ^ ice_hash(0, node[2]);
      for (int i = 0; i < 3; i++)
        corners[3 * f + i] = (corner_hash){node[i], all ^ ice_hash(0, node[i])};
    }
    ice_route route =
        ice_route_to_slabs(mesh->comm, mesh->nodes.total, &corners->vertex, 2, 3 * faces.count);
    corners = ice_route_send(&route, corners, sizeof *corners);
#pragma omp parallel for
    for (int64_t i = 0; i < route.n_received; i++)
      __atomic_fetch_xor(&sums[corners[i].vertex - mesh->nodes.first], corners[i].neighbours,
                         __ATOMIC_RELAXED);
    free(corners);
    ice_route_free(&route);
  }
  return sums;
}

/* The sides of this rank's triangles that join two outer vertices. */
static ice_outline_edge *list_candidates(const ice_mesh *mesh, int64_t *count) {
  uint64_t *sums = hash_neighbours(mesh);
  ice_outline_edge *sides = ice_alloc(0, sizeof *sides);
  *count = 0;
  for (ice_global batch = 0, capacity = 0; batch < count_batches(mesh); batch++) {
    const ice_slab faces = faces_of_batch(mesh, batch);
    uint64_t(*is_outer)[3] =
        ice_mesh_gather(mesh, mesh->triangles[faces.first], 3 * faces.count, sums, sizeof *sums);
    for (ice_global f = 0; f < faces.count; f++)
      for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        if (!is_outer[f][j] || !is_outer[f][k]) continue;
        if (*count == capacity)
          sides = ice_resize(sides, capacity = 2 * capacity + 1, sizeof *sides);
        const ice_global *node = mesh->triangles[faces.first + f];
        sides[(*count)++] =
            (ice_outline_edge){ice_min(node[j], node[k]), ice_max(node[j], node[k]), node[i]};
      }
    free(is_outer);
  }
  free(sums);
  return sides;
}

static int by_ends(const void *first, const void *second) {
  const ice_outline_edge *a = first, *b = second;
  if (a->low != b->low) return a->low < b->low ? -1 : 1;
  return (a->high > b->high) - (a->high < b->high);
}

ice_outline_edge *ice_mesh_outer_edges(const ice_mesh *mesh, int64_t *count) {
  int64_t n_sides = 0;
  ice_outline_edge *sides = list_candidates(mesh, &n_sides);
  sides = ice_comm_gather_lists(mesh->comm, sides, &n_sides, sizeof *sides);
  qsort(sides, (size_t)n_sides, sizeof *sides, by_ends);
  *count = 0;
  for (int64_t start = 0, end = 0; start < n_sides; start = end) {
    while (end < n_sides && by_ends(&sides[start], &sides[end]) == 0) end++;
    if (end == start + 1) sides[(*count)++] = sides[start];
  }
  return sides;
}

void ice_mesh_add_outer_boundary(ice_mesh *mesh, const char *name) {
  int64_t count = 0;
  ice_outline_edge *edges = ice_mesh_outer_edges(mesh, &count);
  ice_boundary *outer = ice_mesh_add_boundary(mesh, name, 0);
  for (int64_t i = 0; i < count; i++) ice_boundary_append(outer, edges[i].low, edges[i].high);
  free(edges);
}
