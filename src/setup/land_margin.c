#include "setup/land_margin.h"

#include "base/memory.h"
#include "setup/boundary_conditions.h"
#include "setup/ground.h"
#include "setup/series.h"

static ice_boundary *land_of(ice_mesh *mesh) {
  return &mesh->boundaries[ice_mesh_boundary(mesh, ICE_LAND_MARGIN) - mesh->boundaries];
}

static const ice_condition *condition_on_land(const ice_deck *deck) {
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
    if (strcmp(c->name, ICE_LAND_MARGIN) == 0) return c;
  return NULL;
}

void ice_land_margin_prepare(ice_mesh *mesh) {
  if (!mesh->mask) return;
  ice_boundary *land = ice_mesh_add_boundary(mesh, ICE_LAND_MARGIN, 0);
  for (const ice_boundary *side = mesh->boundaries; side < land; side++)
    for (int64_t i = 0; i < side->count; i++)
      ice_boundary_append(land, side->edges[i][0], side->edges[i][1]);
}

/* Unmarks the edges at an end of which the deck's fixed.vx or fixed.vy may move the ice. */
static void leave_to_fixed(const ice_problem *problem, ice_field_id id, const ice_boundary *land,
                           int64_t *is_held) {
  const ice_mesh *mesh = &problem->mesh;
  const ice_field *fixed = &mesh->fields[id];
  if (fixed->location == ICE_ABSENT) return;
  const bool changes = ice_source_follows_time(problem, &problem->deck.fields[id]);
  double(*at_ends)[2] = fixed->values ? ice_mesh_gather(mesh, land->edges[0], 2 * land->count,
                                                        fixed->values, sizeof(double))
                                      : NULL;
  for (int64_t i = 0; i < land->count; i++)
    for (int end = 0; end < 2; end++) {
      const double value = at_ends ? at_ends[i][end] : fixed->uniform;
      if (!isnan(value) && (changes || value != 0)) is_held[i] = false;
    }
  free(at_ends);
}

ice_status ice_land_margin_find(ice_problem *problem, ice_error *err) {
  if (!problem->mesh.mask) return ICE_OK;
  ice_boundary *land = land_of(&problem->mesh);
  int64_t *is_held = ice_ground_find_land(problem, land, err), kept = 0;
  leave_to_fixed(problem, ICE_FIELD_FIXED_VX, land, is_held);
  leave_to_fixed(problem, ICE_FIELD_FIXED_VY, land, is_held);
  for (int64_t i = 0; i < land->count; i++)
    if (is_held[i]) memmove(land->edges[kept++], land->edges[i], sizeof *land->edges);
  land->count = kept;
  free(is_held);
  return err->status;
}

/* To the deck's own conditions from the `first` on. The caller frees the edges that it loses. */
static ice_boundary give_way(const ice_deck *deck, ice_mesh *mesh, const ice_condition *first) {
  ice_boundary *land = land_of(mesh), lost = {0};
  for (const ice_condition *c = first; c < deck->conditions + deck->n_conditions; c++) {
    if (c->inherited) continue;
    ice_edge_table taken = ice_boundary_edges(ice_mesh_boundary(mesh, c->name), 1);
    int64_t kept = 0;
    for (int64_t i = 0; i < land->count; i++)
      if (ice_edge_table_find(&taken, land->edges[i][0], land->edges[i][1])->marks)
        ice_boundary_append(&lost, land->edges[i][0], land->edges[i][1]);
      else
        memmove(land->edges[kept++], land->edges[i], sizeof *land->edges);
    land->count = kept;
    ice_edge_table_free(&taken);
  }
  return lost;
}

ice_status ice_land_margin_settle(ice_problem *problem, ice_error *err) {
  ice_deck *deck = &problem->deck;
  ice_mesh *mesh = &problem->mesh;
  const ice_condition *named = condition_on_land(deck);
  const bool is_stored = named && ice_land_margin_gives_way(deck, named);
  if (!mesh->mask && !is_stored) return ICE_OK;

  ice_boundary lost = give_way(deck, mesh, named ? named + 1 : deck->conditions);
  if (is_stored && named->type == ICE_BC_VELOCITY && lost.count)
    ice_conditions_release(deck, mesh, &lost);
  ice_boundary_free(&lost);
  if (named) return ICE_OK;
  problem->holds_land_margin = land_of(mesh)->count > 0;
  if (problem->holds_land_margin) return ice_deck_prepend_no_slip(deck, ICE_LAND_MARGIN, err);
  ice_mesh_remove_boundary(mesh, ICE_LAND_MARGIN);
  return ICE_OK;
}
