#include "masstransport/extent.h"

#include "base/memory.h"
#include "state/boundary_edges.h"

static uint8_t *find_sides(const ice_simulation *sim, const bool *has_room) {
  const ice_domain *domain = &sim->domain;
  ice_rim rim = ice_rim_create(&sim->problem->deck, domain, &sim->equations.glacier);
  const ice_local n_corners = domain->corners.start[domain->n_owned];
  uint8_t *sides = ice_alloc(n_corners, sizeof *sides);
#pragma omp parallel for
  for (ice_local k = 0; k < n_corners; k++) {
    const ice_element element = ice_domain_element_from_corner(domain, domain->corners.member[k]);
    for (int other = 1; other < 3 && has_room[element.face]; other++) {
      const ice_local from = element.node[0], to = element.node[other];
      const int side = (ice_rim_is_front(&rim, from, to) ? ICE_SIDE_FRONT : 0) |
                       (ice_rim_is_open(&rim, has_room, from, to) ? ICE_SIDE_OPEN : 0);
      sides[k] |= side << (other - 1) * ICE_SIDE_BITS;
    }
  }
  ice_edge_table_free(&rim.conditions);
  return sides;
}

/* Fans of triangles with room meet at a vertex. This counts those that do not go all around it, by
 * their first triangles. */
static int count_open_fans(const ice_domain *domain, const bool *has_room, ice_local vertex) {
  const ice_local *first = domain->corners.member + domain->corners.start[vertex];
  const ice_local *end = domain->corners.member + domain->corners.start[vertex + 1];
  int count = 0;
  for (const ice_local *a = first; a < end; a++) {
    bool is_first = has_room[*a / 3];
    for (const ice_local *b = first; b < end && is_first; b++)
      is_first = !has_room[*b / 3] ||
                 domain->triangles[*a / 3][(*a + 1) % 3] != domain->triangles[*b / 3][(*b + 2) % 3];
    count += is_first;
  }
  return count;
}

static bool *find_pinches(ice_domain *domain, const bool *has_room) {
  bool *is_pinch = ice_alloc(domain->n_nodes, sizeof *is_pinch);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    is_pinch[v] = count_open_fans(domain, has_room, v) > 1;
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
  return ice_field_shapes_state(id) || ice_field_is_source(id) || id == ICE_FIXED_VX ||
         id == ICE_FIXED_VY;
}

static void add_fields(ice_glacier *glacier, const ice_domain *domain, const ice_changes *changes) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    ice_field *field = &glacier->fields[id];
    if (id == ICE_VX || id == ICE_VY || (!changes->varies[id] && !steps_read(id))) continue;
    if (field->location == ICE_ABSENT) *field = ice_domain_field(domain, domain->mesh->fields[id]);
    if (!changes->varies[id]) continue;
    if (field->values && field->location != changes->location[id])
      ice_field_free(field); /* it is worked out anew before it is read */
    make_array(field, domain, changes->location[id]);
  }
  ice_field_free(&glacier->fields[ICE_ICE_LEVELSET]);
  make_array(&glacier->fields[ICE_ICE_LEVELSET], domain, ICE_AT_FACES);
}

ice_room ice_room_find(ice_simulation *sim, const ice_changes *changes) {
  const ice_domain *domain = &sim->domain;
  ice_glacier *glacier = &sim->equations.glacier;
  const bool has_front = glacier->fields[ICE_ICE_LEVELSET].location != ICE_ABSENT;
  ice_room room = {.has_room = ice_alloc(domain->n_faces, sizeof *room.has_room)};
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    room.has_room[f] = !has_front || ice_element_has_ice(glacier, ice_domain_element(domain, f));
  room.is_pinch = find_pinches(&sim->domain, room.has_room);
  room.sides = find_sides(sim, room.has_room);
  add_fields(glacier, domain, changes);
  return room;
}

void ice_room_free(ice_room *room) {
  free(room->has_room);
  free(room->is_pinch);
  free(room->sides);
  *room = (ice_room){0};
}
