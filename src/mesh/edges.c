#include "mesh/edges.h"

#include "base/memory.h"

enum { MARK_BITS = 8 };

/* Each side of each triangle: its lower vertex as the key, and the higher one with the marks. */
static ice_keyed *list_sides(const ice_mesh *mesh, const uint8_t *face_marks) {
  ice_keyed *sides = ice_alloc(3 * mesh->faces.count, sizeof *sides);
#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++)
    for (int i = 0; i < 3; i++) {
      const ice_global a = mesh->triangles[f][(i + 1) % 3], b = mesh->triangles[f][(i + 2) % 3];
      sides[3 * f + i] = (ice_keyed){ice_min(a, b), ice_max(a, b) << MARK_BITS | face_marks[f]};
    }
  return sides;
}

/* Fills in all but `of_side`, and returns the edge of each of the sides. */
static ice_global *merge_sides(ice_edges *edges, const ice_mesh *mesh, const ice_keyed *sides,
                               ice_groups groups) {
  const ice_local n_nodes = (ice_local)mesh->nodes.count, count = groups.start[n_nodes];
  ice_global *higher = ice_alloc(count, sizeof *higher); /* each group's, without repeats */
  edges->before = ice_alloc(n_nodes + 1, sizeof *edges->before);
#pragma omp parallel for schedule(guided)
  for (ice_local v = 0; v < n_nodes; v++) {
    const ice_local start = groups.start[v], end = groups.start[v + 1];
    for (ice_local k = start; k < end; k++) higher[k] = sides[groups.member[k]].value >> MARK_BITS;
    edges->before[v] = (ice_local)ice_sort_unique(higher + start, end - start);
  }
  edges->total = edges->count = ice_prefix_sum(edges->before, n_nodes);
  edges->first = ice_comm_sum_before(mesh->comm, edges->count);
  ice_comm_sum(mesh->comm, &edges->total, 1);

  edges->low = ice_alloc(edges->count, sizeof *edges->low);
  edges->high = ice_alloc(edges->count, sizeof *edges->high);
  edges->marks = ice_alloc(edges->count, sizeof *edges->marks);
  ice_global *edge_of_side = ice_alloc(count, sizeof *edge_of_side);
#pragma omp parallel for schedule(guided)
  for (ice_local v = 0; v < n_nodes; v++)
    for (ice_local k = groups.start[v]; k < groups.start[v + 1]; k++) {
      const ice_global packed = sides[groups.member[k]].value, high = packed >> MARK_BITS;
      const int64_t e =
          edges->before[v] +
          ice_sorted_place(higher + groups.start[v], edges->before[v + 1] - edges->before[v], high);
      edges->low[e] = v;
      edges->high[e] = high;
      edges->marks[e].on_two |= edges->marks[e].on_any & (uint8_t)packed;
      edges->marks[e].on_any |= (uint8_t)packed;
      edge_of_side[groups.member[k]] = edges->first + e;
    }
  free(higher);
  return edge_of_side;
}

ice_edges ice_edges_create(const ice_mesh *mesh, const uint8_t *face_marks) {
  ice_keyed *sides = list_sides(mesh, face_marks);
  ice_route route;
  ice_groups groups = ice_mesh_group_by_node(mesh, &sides, 3 * mesh->faces.count, &route);

  ice_edges edges = {0};
  ice_global *edge_of_side = merge_sides(&edges, mesh, sides, groups);
  ice_groups_free(&groups);
  free(sides);
  edges.of_side = ice_route_reply(&route, edge_of_side, sizeof *edge_of_side);
  ice_route_free(&route);
  return edges;
}

void ice_edges_free(ice_edges *edges) {
  free(edges->before);
  free(edges->low);
  free(edges->high);
  free(edges->marks);
  free(edges->of_side);
  *edges = (ice_edges){0};
}

ice_global ice_edge_between(const ice_edges *edges, const ice_mesh *mesh, ice_global a,
                            ice_global b) {
  if (!ice_slab_holds(mesh->nodes, ice_min(a, b))) return -1;
  const ice_local *before = &edges->before[ice_min(a, b) - mesh->nodes.first];
  return edges->first + before[0] +
         ice_sorted_place(edges->high + before[0], before[1] - before[0], ice_max(a, b));
}
