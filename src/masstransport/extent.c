#include "masstransport/extent.h"

#include "base/memory.h"
#include "state/boundary_edges.h"

static uint8_t *find_sides(const ice_stress_balance *sim, const bool *in_extent) {
  const ice_domain *domain = &sim->domain;
  ice_boundary_rules rules =
      ice_boundary_rules_create(&sim->problem->deck, domain, &sim->equations.glacier);
  const ice_local n_corners = domain->corners.start[domain->n_owned];
  uint8_t *sides = ice_alloc(n_corners, sizeof *sides);
#pragma omp parallel for
  for (ice_local k = 0; k < n_corners; k++) {
    const ice_element element = ice_domain_element_from_corner(domain, domain->corners.member[k]);
    for (int other = 1; other < 3 && in_extent[element.face]; other++) {
      const ice_local from = element.node[0], to = element.node[other];
      const int side = (ice_edge_is_front(&rules, from, to) ? ICE_SIDE_FRONT : 0) |
                       (ice_edge_is_open(&rules, in_extent, from, to) ? ICE_SIDE_OPEN : 0);
      sides[k] |= side << (other - 1) * ICE_SIDE_BITS;
    }
  }
  ice_edge_table_free(&rules.conditions);
  return sides;
}

/* Fans of triangles with room meet at a vertex. This counts those that do not go all around it, by
 * their first triangles. */
static int count_open_fans(const ice_domain *domain, const bool *in_extent, ice_local vertex) {
  const ice_local *first = domain->corners.member + domain->corners.start[vertex];
  const ice_local *end = domain->corners.member + domain->corners.start[vertex + 1];
  int count = 0;
  for (const ice_local *a = first; a < end; a++) {
    bool is_first = in_extent[*a / 3];
    for (const ice_local *b = first; b < end && is_first; b++)
      is_first = !in_extent[*b / 3] ||
                 domain->triangles[*a / 3][(*a + 1) % 3] != domain->triangles[*b / 3][(*b + 2) % 3];
    count += is_first;
  }
  return count;
}

static bool *find_pinches(ice_domain *domain, const bool *in_extent) {
  bool *is_pinch = ice_alloc(domain->n_nodes, sizeof *is_pinch);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    is_pinch[v] = count_open_fans(domain, in_extent, v) > 1;
  ice_domain_update_ghosts(domain, is_pinch, sizeof *is_pinch);
  return is_pinch;
}

static void make_array(ice_field *field, const ice_domain *domain, ice_location location) {
  if (field->values) return;
  const ice_local count = ice_domain_count(domain, location);
  field->location = location;
  field->values = ice_alloc(count, sizeof *field->values);
#pragma omp parallel for
  for (ice_local i = 0; i < count; i++) field->values[i] = field->uniform;
}

static bool steps_read(ice_field_id id) {
  return ice_field_shapes_state(id) || ice_field_is_source(id) || id == ICE_FIELD_FIXED_VX ||
         id == ICE_FIELD_FIXED_VY;
}

static void add_fields(ice_glacier *glacier, const ice_domain *domain,
                       const ice_dependencies *dependencies) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    ice_field *field = &glacier->fields[id];
    if (id == ICE_FIELD_VX || id == ICE_FIELD_VY || (!dependencies->varies[id] && !steps_read(id)))
      continue;
    if (field->location == ICE_ABSENT) *field = ice_domain_field(domain, domain->mesh->fields[id]);
    if (!dependencies->varies[id]) continue;
    if (field->values && field->location != dependencies->location[id])
      ice_field_free(field); /* it is worked out anew before it is read */
    make_array(field, domain, dependencies->location[id]);
  }
  ice_field_free(&glacier->fields[ICE_FIELD_ICE_LEVELSET]);
  make_array(&glacier->fields[ICE_FIELD_ICE_LEVELSET], domain, ICE_AT_FACES);
}

ice_extent ice_extent_find(ice_stress_balance *sim, const ice_dependencies *dependencies) {
  const ice_domain *domain = &sim->domain;
  ice_glacier *glacier = &sim->equations.glacier;
  const bool has_front = glacier->fields[ICE_FIELD_ICE_LEVELSET].location != ICE_ABSENT;
  ice_extent room = {.in_extent = ice_alloc(domain->n_faces, sizeof *room.in_extent)};
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    room.in_extent[f] = !has_front || ice_element_has_ice(glacier, ice_domain_element(domain, f));
  room.is_pinch = find_pinches(&sim->domain, room.in_extent);
  room.sides = find_sides(sim, room.in_extent);
  add_fields(glacier, domain, dependencies);
  return room;
}

void ice_extent_free(ice_extent *room) {
  free(room->in_extent);
  free(room->is_pinch);
  free(room->sides);
  *room = (ice_extent){0};
}
