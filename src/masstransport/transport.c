#include "masstransport/transport.h"

#include "base/memory.h"

static ice_cell *upload_cells(const ice_system *system, const bool *has_room) {
  const ice_domain *domain = system->domain;
  ice_cell *cells = ice_alloc(domain->n_owned, sizeof *cells);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    for (ice_local k = domain->corners.start[v]; k < domain->corners.start[v + 1]; k++) {
      const ice_local face = domain->corners.member[k] / 3;
      if (has_room[face]) cells[v].area += ice_domain_shape(domain, face).twice_area / 6;
    }
  ice_cell *copy = ice_system_upload(system, cells, domain->n_owned, sizeof *cells);
  free(cells);
  return copy;
}

ice_sheet ice_sheet_create(const ice_simulation *sim, const ice_room *room) {
  const ice_system *system = &sim->system;
  const ice_domain *domain = &sim->domain;
  const ice_view view = system->backend->algebra->view(system->op);
  const ice_local n_corners = domain->corners.start[domain->n_owned];
  return (ice_sheet){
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
      .has_room = ice_system_upload(system, room->has_room, domain->n_faces, sizeof(bool)),
      .is_pinch = ice_system_upload(system, room->is_pinch, domain->n_nodes, sizeof(bool)),
      .walls = ice_system_upload(system, sim->equations.walls, domain->n_nodes, sizeof(int32_t)),
      .n_owned = domain->n_owned,
      .load = view.load,
      .freedom = view.freedom,
      .cover = ice_system_allocate(system, sizeof(int32_t)),
      .before = ice_system_upload(system, sim->solve.velocity, domain->n_nodes, sizeof(ice_vec2)),
      .guess = ice_system_allocate(system, sizeof(ice_vec2)),
      .cells = upload_cells(system, room->has_room),
      .books = ice_system_array(system, domain->n_owned, sizeof(double[ICE_BOOKS])),
      .slopes = ice_system_allocate(system, sizeof(ice_slope)),
      .predicted = ice_system_allocate(system, sizeof(double)),
      .face_pace = ice_system_array(system, domain->n_faces, sizeof(float)),
      .signals = ice_system_array(system, 1, sizeof(ice_signals))};
}

void ice_sheet_free(ice_sheet *sheet, const ice_system *system) {
  const void *arrays[] = {sheet->triangles, sheet->corner_start, sheet->corner,    sheet->sides,
                          sheet->has_room,  sheet->is_pinch,     sheet->walls,     sheet->cover,
                          sheet->before,    sheet->guess,        sheet->cells,     sheet->books,
                          sheet->slopes,    sheet->predicted,    sheet->face_pace, sheet->signals};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(system, (void *)arrays[i]);
  *sheet = (ice_sheet){0};
}
