#include "state/boundary_edges.h"

#include "setup/boundary_conditions.h"

ice_boundary_rules ice_boundary_rules_create(const ice_deck *deck, const ice_domain *domain,
                                             const ice_glacier *glacier) {
  return (ice_boundary_rules){domain, glacier, ice_conditions_by_edge(deck, domain->mesh),
                              deck->n_conditions > 0, deck->front};
}

static int64_t conditions_on(const ice_boundary_rules *rules, ice_local a, ice_local b) {
  if (!rules->has_conditions) return 0;
  return ice_edge_table_find(&rules->conditions, rules->domain->node_id[a],
                             rules->domain->node_id[b])
      ->marks;
}

/* Of all triangles, or of those that are marked. */
static bool is_side_of_one_triangle(const ice_domain *domain, const bool *marked, ice_local owned,
                                    ice_local other) {
  int count = 0;
  for (ice_local k = domain->corners.start[owned]; k < domain->corners.start[owned + 1]; k++) {
    const ice_local face = domain->corners.member[k] / 3, *node = domain->triangles[face];
    if (!marked || marked[face]) count += node[0] == other || node[1] == other || node[2] == other;
  }
  return count == 1;
}

bool ice_edge_is_front(const ice_boundary_rules *rules, ice_local owned, ice_local other) {
  const ice_field *fields = rules->glacier->fields;
  const int64_t conditions = conditions_on(rules, owned, other);
  if (conditions & 1 << ICE_BC_FRONT) return true;
  if (conditions & 1 << ICE_BC_STRESS_FREE) return false;
  if (fields[ICE_FIELD_ICE_LEVELSET].location != ICE_ABSENT) {
    if (!ice_node_has_ice(fields, owned) && !ice_node_has_ice(fields, other)) return true;
    if (rules->front == ICE_FRONT_AT_LEVELSET) return false;
  }
  /* Other ice that ends inside the mesh has thinned to nothing there, and so has no pressure. */
  return !conditions && is_side_of_one_triangle(rules->domain, NULL, owned, other);
}

bool ice_edge_is_open(const ice_boundary_rules *rules, const bool *in_extent, ice_local owned,
                      ice_local other) {
  return is_side_of_one_triangle(rules->domain, in_extent, owned, other) &&
         !(conditions_on(rules, owned, other) & 1 << ICE_BC_FREE_SLIP);
}

/* Finds the vertex's first few neighbours along walls, and returns how many those are. */
static int find_wall_neighbours(const ice_boundary_rules *rules, ice_local vertex,
                                ice_local neighbours[3]) {
  const ice_groups *corners = &rules->domain->corners;
  int count = 0;
  for (ice_local k = corners->start[vertex]; k < corners->start[vertex + 1]; k++)
    for (int turn = 1; turn < 3 && count < 3; turn++) {
      const ice_local corner = corners->member[k];
      const ice_local other = rules->domain->triangles[corner / 3][(corner + turn) % 3];
      const bool known =
          (count > 0 && other == neighbours[0]) || (count > 1 && other == neighbours[1]);
      if (!known && conditions_on(rules, vertex, other) & 1 << ICE_BC_FREE_SLIP)
        neighbours[count++] = other;
    }
  return count;
}

static ice_vec2 direction(ice_vec2 from, ice_vec2 to) {
  const double length = hypot(to.x - from.x, to.y - from.y);
  return (ice_vec2){(to.x - from.x) / length, (to.y - from.y) / length};
}

ice_wall ice_wall_at(const ice_boundary_rules *rules, ice_local vertex) {
  const double sharpest_bend = 0.7; /* the cosine of a little over 45 degrees */
  ice_local neighbours[3];
  const int count = rules->has_conditions ? find_wall_neighbours(rules, vertex, neighbours) : 0;
  if (count == 0) return (ice_wall){.kind = ICE_NO_WALL};
  const ice_vec2 here = rules->domain->position[vertex],
                 before = rules->domain->position[neighbours[0]];
  if (count == 1) return (ice_wall){ICE_ALONG_WALL, direction(before, here)};

  const ice_vec2 after = rules->domain->position[neighbours[1]];
  const ice_vec2 in = direction(before, here), out = direction(here, after);
  if (count > 2 || in.x * out.x + in.y * out.y < sharpest_bend)
    return (ice_wall){.kind = ICE_IN_CORNER};
  /* Along the chord, what leaves through one edge comes in through the other. */
  return (ice_wall){ICE_ALONG_WALL, direction(before, after)};
}
