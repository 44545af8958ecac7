#include "state/boundary_edges.h"

#include "base/memory.h"
#include "setup/boundary_conditions.h"

enum { OBLIQUE = ICE_ALONG_Y + 1 };

static int64_t marks_of(const ice_state *state, ice_element element, int other) {
  const ice_global *id = state->domain.node_id;
  return ice_edge_table_find(&state->conditions, id[element.node[0]], id[element.node[other]])
      ->marks;
}

/* The end of a vertex's corners; or their start, if it is on no edge with a condition. */
static ice_local end_of_marked(const ice_state *state, ice_local vertex) {
  const ice_domain *domain = &state->domain;
  return domain->corners
      .start[vertex + ice_edge_table_may_touch(&state->conditions, domain->node_id[vertex])];
}

/* The sheet's borders, so far with the inlets alone. */
static int32_t *mark_inlets(const ice_state *state) {
  const ice_domain *domain = &state->domain;
  if (!state->has_inlets) return ice_system_allocate(&state->system, sizeof(int32_t));
  int32_t *borders = ice_alloc(domain->n_nodes, sizeof *borders);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    for (ice_local k = domain->corners.start[v], end = end_of_marked(state, v); k < end; k++) {
      const ice_element element = ice_domain_element_from_corner(domain, domain->corners.member[k]);
      if ((marks_of(state, element, 1) | marks_of(state, element, 2)) & ICE_EDGE_IS_INLET)
        borders[v] = ICE_ON_INLET;
    }
  int32_t *copy = ice_system_upload(&state->system, borders, domain->n_nodes, sizeof *borders);
  free(borders);
  return copy;
}

/* The boundary conditions on each side, laid out as the sheet's `sides`. */
static uint8_t *list_conditions(const ice_state *state) {
  const ice_domain *domain = &state->domain;
  const ice_local n_corners = domain->corners.start[domain->n_owned];
  uint8_t *conditions = ice_alloc(n_corners, sizeof *conditions);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    for (ice_local k = domain->corners.start[v], end = end_of_marked(state, v); k < end; k++) {
      const ice_element element = ice_domain_element_from_corner(domain, domain->corners.member[k]);
      for (int other = 1; other < 3; other++)
        conditions[k] |= (marks_of(state, element, other) & ~ICE_EDGE_IS_INLET)
                         << (other - 1) * ICE_SIDE_BITS;
    }
  return conditions;
}

/* Finds the vertex's first few neighbours along walls, and returns how many those are. */
static int find_wall_neighbours(const ice_domain *domain, const uint8_t *conditions,
                                ice_local vertex, ice_local neighbours[3]) {
  int count = 0;
  for (ice_local k = domain->corners.start[vertex]; k < domain->corners.start[vertex + 1]; k++)
    for (int turn = 1; turn < 3 && count < 3; turn++) {
      if (!(ice_side_to(conditions, k, turn) & 1 << ICE_BC_FREE_SLIP)) continue;
      const ice_local other =
          ice_domain_element_from_corner(domain, domain->corners.member[k]).node[turn];
      const bool known =
          (count > 0 && other == neighbours[0]) || (count > 1 && other == neighbours[1]);
      if (!known) neighbours[count++] = other;
    }
  return count;
}

static ice_vec2 direction(ice_vec2 from, ice_vec2 to) {
  const double length = hypot(to.x - from.x, to.y - from.y);
  return (ice_vec2){(to.x - from.x) / length, (to.y - from.y) / length};
}

/* The constraint by free-slip walls on an owned vertex. If it is OBLIQUE, this sets `along`. */
static int32_t wall_at(const ice_domain *domain, const uint8_t *conditions, ice_local vertex,
                       ice_vec2 *along) {
  const double sharpest_bend = 0.7; /* the cosine of a little over 45 degrees */
  ice_local neighbours[3];
  const int count = find_wall_neighbours(domain, conditions, vertex, neighbours);
  if (count == 0) return ICE_FREE;
  const ice_vec2 here = domain->position[vertex], before = domain->position[neighbours[0]];
  const ice_vec2 after = count > 1 ? domain->position[neighbours[1]] : here;
  /* Along the chord, what leaves through one edge comes in through the other. */
  *along = direction(before, after);
  if (count == 1) return OBLIQUE;
  const ice_vec2 in = direction(before, here), out = direction(here, after);
  return count > 2 || in.x * out.x + in.y * out.y < sharpest_bend ? ICE_DIRICHLET : OBLIQUE;
}

/* Lists the direction of each wall, and makes the constraint of its vertex point there. */
static void find_walls(ice_state *state, const uint8_t *conditions) {
  ice_domain *domain = &state->domain;
  const ice_local count = conditions ? domain->n_nodes : 0;
  int32_t *walls = ice_alloc(count, sizeof *walls);
  ice_vec2 *along = ice_alloc(count, sizeof *along);
  if (conditions) {
#pragma omp parallel for
    for (ice_local v = 0; v < domain->n_owned; v++)
      walls[v] = wall_at(domain, conditions, v, &along[v]);
    ice_domain_update_ghosts(domain, walls, sizeof *walls);
    ice_domain_update_ghosts(domain, along, sizeof *along);
  }
  int64_t n_oblique = 0;
#pragma omp parallel for reduction(+ : n_oblique)
  for (ice_local v = 0; v < count; v++) n_oblique += walls[v] == OBLIQUE;
  ice_vec2 *directions = ice_alloc(OBLIQUE + n_oblique, sizeof *directions);
  directions[ICE_ALONG_X] = (ice_vec2){1, 0};
  directions[ICE_ALONG_Y] = (ice_vec2){0, 1};
  state->n_directions = OBLIQUE;
  for (ice_local v = 0; state->n_directions < OBLIQUE + n_oblique; v++)
    if (walls[v] == OBLIQUE) {
      walls[v] = state->n_directions++;
      directions[walls[v]] = along[v];
    }
  ice_sheet *sheet = &state->sheet;
  sheet->walls = conditions ? ice_system_upload(&state->system, walls, count, sizeof *walls) : NULL;
  if (!sheet->directions) /* they never change, and the operator may be reading them */
    sheet->directions =
        ice_system_upload(&state->system, directions, state->n_directions, sizeof *directions);
  free(directions);
  free(along);
  free(walls);
}

void ice_boundary_edges_find(ice_state *state) {
  ice_system *system = &state->system;
  const ice_domain *domain = &state->domain;
  uint8_t *conditions = state->has_conditions ? list_conditions(state) : NULL;
  find_walls(state, conditions);
  state->sheet.borders = mark_inlets(state);
  const ice_sheet_job job = {
      state->sheet, conditions ? (void *)ice_system_borrow(
                                     system, conditions, domain->corners.start[domain->n_owned], 1)
                               : NULL};
  ICE_EACH(system, find_extent, &job.sheet, domain->n_faces);
  ICE_EACH(system, find_sides, &job, domain->n_owned);
  ice_halo_update(system, &system->halo, job.sheet.borders, sizeof *job.sheet.borders);
  ice_system_give_back(system, job.array);
  free(conditions);
}
