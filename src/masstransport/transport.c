#include "masstransport/transport.h"

#include "base/memory.h"

static ice_cell *upload_cells(const ice_system *system, const bool *in_extent) {
  const ice_domain *domain = system->domain;
  ice_cell *cells = ice_alloc(domain->n_owned, sizeof *cells);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    for (ice_local k = domain->corners.start[v]; k < domain->corners.start[v + 1]; k++) {
      const ice_local face = domain->corners.member[k] / 3;
      if (in_extent[face]) cells[v].area += ice_domain_shape(domain, face).twice_area / 6;
    }
  ice_cell *copy = ice_system_upload(system, cells, domain->n_owned, sizeof *cells);
  free(cells);
  return copy;
}

ice_transport ice_transport_create(const ice_stress_balance *sim, const ice_extent *room) {
  const ice_system *system = &sim->system;
  const ice_domain *domain = &sim->domain;
  const ice_view view = system->backend->algebra->view(system->op);
  const ice_local n_corners = domain->corners.start[domain->n_owned];
  return (ice_transport){
      .glacier = *view.glacier,
      .grounding_line_moves = sim->problem->deck.grounding_line_moves,
      .position = view.position,
      .directions = view.directions,
      .triangles =
          ice_system_upload(system, domain->triangles, domain->n_faces, sizeof *domain->triangles),
      .corner_start =
          ice_system_upload(system, domain->corners.start, domain->n_owned + 1, sizeof(ice_local)),
      .corner = ice_system_upload(system, domain->corners.member, n_corners, sizeof(ice_local)),
      .sides = ice_system_upload(system, room->sides, n_corners, sizeof *room->sides),
      .in_extent = ice_system_upload(system, room->in_extent, domain->n_faces, sizeof(bool)),
      .is_pinch = ice_system_upload(system, room->is_pinch, domain->n_nodes, sizeof(bool)),
      .walls = ice_system_upload(system, sim->equations.walls, domain->n_nodes, sizeof(int32_t)),
      .n_owned = domain->n_owned,
      .load = view.load,
      .constraint = view.constraint,
      .cover = ice_system_allocate(system, sizeof(int32_t)),
      .before = ice_system_upload(system, sim->solve.velocity, domain->n_nodes, sizeof(ice_vec2)),
      .guess = ice_system_allocate(system, sizeof(ice_vec2)),
      .cells = upload_cells(system, room->in_extent),
      .books = ice_system_array(system, domain->n_owned, sizeof(double[ICE_BUDGET_TERMS])),
      .slopes = ice_system_allocate(system, sizeof(ice_slope)),
      .predicted = ice_system_allocate(system, sizeof(double)),
      .relaxation_rate = ice_system_array(system, domain->n_faces, sizeof(float)),
      .signals = ice_system_array(system, 1, sizeof(ice_signals))};
}

void ice_transport_free(ice_transport *transport, const ice_system *system) {
  const void *arrays[] = {transport->triangles, transport->corner_start, transport->corner,
                          transport->sides,     transport->in_extent,    transport->is_pinch,
                          transport->walls,     transport->cover,        transport->before,
                          transport->guess,     transport->cells,        transport->books,
                          transport->slopes,    transport->predicted,    transport->relaxation_rate,
                          transport->signals};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(system, (void *)arrays[i]);
  *transport = (ice_transport){0};
}
