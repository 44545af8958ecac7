#include "setup/boundary_conditions.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"
#include "setup/boundary_select.h"
#include "setup/formula.h"

static ice_status refuse_name(const ice_condition *condition, const ice_mesh *mesh,
                              ice_error *err) {
  if (condition->inherited)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: boundaries.%s: the file has this condition but not its edges, as happens "
                    "when xarray saves it without its groups; copy the group 'boundaries' from "
                    "the original, or give the boundary again with where: EXPRESSION",
                    condition->origin, condition->name);
  if (mesh->n_boundaries == 0)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: boundaries.%s: the mesh names no boundaries; add them to its file, or "
                    "choose this one's edges with where: EXPRESSION",
                    condition->origin, condition->name);
  char *names = NULL;
  const char *nearest = mesh->boundaries[0].name;
  for (int i = 0; i < mesh->n_boundaries; i++) {
    const char *name = mesh->boundaries[i].name;
    ice_text_list(&names, name);
    if (ice_text_distance(condition->name, name) < ice_text_distance(condition->name, nearest))
      nearest = name;
  }
  ice_fail(err, ICE_BAD_INPUT,
           "%s: boundaries.%s: the mesh has no such boundary; did you mean '%s'? It has %s",
           condition->origin, condition->name, nearest, names);
  free(names);
  return err->status;
}

ice_status ice_conditions_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++) {
    if (c->where.kind) continue;
    const ice_boundary *boundary = ice_mesh_boundary(mesh, c->name);
    if (!boundary) return refuse_name(c, mesh, err);
    /* In a result, a later boundary may have taken them all. */
    if (boundary->count == 0 && !deck->stored.is_model)
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: boundaries.%s: the mesh's boundary has no edges, so nothing would obey "
                      "this condition; check how they were chosen",
                      c->origin, c->name);
  }
  return ICE_OK;
}

static bool is_listed(ice_node_list list, ice_global vertex) {
  const int64_t place = ice_sorted_place(list.at, list.count, vertex);
  return place < list.count && list.at[place] == vertex;
}

static double *fixed_values(ice_mesh *mesh, int component) {
  const ice_field_id id = ICE_FIELD_FIXED_VX + component;
  const ice_field was = mesh->fields[id];
  if (was.values) return was.values;
  double *values = ice_mesh_new_field(mesh, id, ICE_AT_NODES);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    values[v] = was.location == ICE_UNIFORM ? was.uniform : NAN;
  return values;
}

/* Writes what a boundary that keeps its stored condition prescribes at the `freed` vertices. What
 * is stored at a corner may be the other boundary's, so the next vertex tells. */
static void keep_dirichlet(const ice_mesh *mesh, const ice_boundary *kept, ice_node_list freed,
                           const double *stored, double *fixed) {
  const ice_global *ends = (const ice_global *)kept->edges;
  double *at_end = ice_mesh_gather(mesh, ends, 2 * kept->count, stored, sizeof *stored);
  for (int64_t i = 0; i < 2 * kept->count; i++) {
    if (!ice_slab_holds(mesh->nodes, ends[i]) || !is_listed(freed, ends[i])) continue;
    const double value = at_end[is_listed(freed, ends[i ^ 1]) ? i : i ^ 1];
    if (!isnan(value)) fixed[ends[i] - mesh->nodes.first] = value;
  }
  free(at_end);
}

void ice_conditions_release(const ice_deck *deck, ice_mesh *mesh, const ice_boundary *edges) {
  const ice_slab whole = {.count = mesh->nodes.total};
  const ice_node_list freed = ice_boundary_nodes(edges, whole);
  for (int component = 0; component < ICE_COUNT(deck->conditions->fixed); component++) {
    if (!mesh->fields[ICE_FIELD_FIXED_VX + component].location) continue;
    if (deck->fields[ICE_FIELD_FIXED_VX + component].kind != ICE_SOURCE_NONE) continue;
    double *fixed = fixed_values(mesh, component);
    double *stored = ice_duplicate(fixed, mesh->nodes.count, sizeof *fixed);
    for (int64_t i = 0; i < freed.count; i++)
      if (ice_slab_holds(mesh->nodes, freed.at[i])) fixed[freed.at[i] - mesh->nodes.first] = NAN;
    for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
      if (c->inherited && c->type == ICE_BC_VELOCITY)
        keep_dirichlet(mesh, ice_mesh_boundary(mesh, c->name), freed, stored, fixed);
    free(stored);
  }
  free(freed.at);
}

static void release(const ice_deck *deck, ice_mesh *mesh, const ice_condition *replaced) {
  ice_conditions_release(deck, mesh, ice_mesh_boundary(mesh, replaced->name));
}

/* Collective. Fills what the deck's field leaves free there. Returns whether there was any. */
static bool restore(ice_mesh *mesh, const ice_condition *c, int component) {
  const ice_field *stored = &mesh->originals[ICE_FIELD_FIXED_VX + component];
  const ice_node_list list = ice_boundary_nodes(ice_mesh_boundary(mesh, c->name), mesh->nodes);
  double *fixed = fixed_values(mesh, component);
  bool any = false;
  for (const ice_global *v = list.at; v < list.at + list.count; v++) {
    if (!isnan(fixed[*v]) || isnan(ice_field_at(stored, *v))) continue;
    fixed[*v] = ice_field_at(stored, *v);
    any = true;
  }
  free(list.at);
  return ice_comm_any(mesh->comm, any);
}

ice_status ice_conditions_restore(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  const ice_variable_set place = 1 << ICE_VARIABLE_X | 1 << ICE_VARIABLE_Y;
  for (ice_field_id id = ICE_FIELD_FIXED_VX; id <= ICE_FIELD_FIXED_VY; id++) {
    const ice_source *source = &deck->fields[id];
    if (!mesh->originals[id].location || ice_source_reads(source, id)) continue;
    const bool may_vary = source->kind == ICE_SOURCE_FILE || source->program.variables & ~place;
    for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions;
         c++) {
      const int component = (int)id - ICE_FIELD_FIXED_VX;
      if (!c->inherited || c->type != ICE_BC_VELOCITY || c->fixed[component].kind) continue;
      if (restore(mesh, c, component) && deck->time.evolves && may_vary)
        return ice_fail(err, ICE_BAD_INPUT,
                        "%s: %s would replace what the mesh file prescribes on the boundary %s; "
                        "give that boundary again, or read %s in the expression",
                        source->origin, ice_field_table[id].key, c->name, ice_field_table[id].name);
    }
  }
  return ICE_OK;
}

double ice_condition_checked(const ice_condition *condition, int component, const ice_mesh *mesh,
                             ice_global node, double value, ice_error *err) {
  static const char *const names[] = {"vx", "vy", "thickness"};
  const bool is_thickness = ICE_FIELD_FIXED_VX + component == ICE_FIELD_FIXED_THICKNESS;
  if (is_thickness) value = ice_field_round_up(value, ICE_UNIT_LENGTH, 0);
  if (!isfinite(value) || (is_thickness && value < 0))
    ice_fail(
        err, ICE_BAD_INPUT,
        "%s: boundaries.%s.%s is %s at x = %g, y = %g; it needs a value all along the boundary",
        condition->fixed[component].origin, condition->name, names[component],
        isfinite(value) ? "negative" : "not finite", mesh->x[node], mesh->y[node]);
  return value;
}

static ice_status prescribe(const ice_deck *deck, ice_mesh *mesh, const ice_condition *condition,
                            int component, ice_kept_rasters *kept, ice_error *err) {
  const ice_source *source = &condition->fixed[component];
  if (source->kind == ICE_SOURCE_NONE) return ICE_OK;
  double *fixed = fixed_values(mesh, component);
  const ice_node_list list =
      ice_boundary_nodes(ice_mesh_boundary(mesh, condition->name), mesh->nodes);
  const ice_places places = {mesh, ICE_AT_NODES, .only = list.at, .count = list.count,
                             .kept = kept};
  ice_formula formula;
  ice_formula_bind(&formula, source, ice_field_table[ICE_FIELD_FIXED_VX + component].quantity,
                   &places, deck, err);
  for (const ice_global *v = list.at; v < list.at + list.count && !err->status; v++)
    fixed[*v] =
        ice_condition_checked(condition, component, mesh, *v, ice_formula_at(&formula, *v), err);
  ice_formula_free(&formula);
  free(list.at);
  return ice_agree(mesh->comm, err);
}

ice_status ice_conditions_choose(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  /* Of a stored boundary whose edges the file has lost, the new ones are all that is known. */
  bool *is_lost = ice_alloc(deck->n_conditions, sizeof *is_lost);
  for (int i = 0; i < deck->n_conditions; i++) {
    const ice_condition *c = &deck->conditions[i];
    is_lost[i] = c->replaces_velocity && !ice_mesh_boundary(mesh, c->name);
    if (c->replaces_velocity && !is_lost[i]) release(deck, mesh, c);
  }
  ice_boundary_select_choose(deck, mesh, err);
  for (int i = 0; i < deck->n_conditions && !err->status; i++)
    if (is_lost[i]) release(deck, mesh, &deck->conditions[i]);
  free(is_lost);
  return err->status;
}

ice_status ice_conditions_prescribe(const ice_deck *deck, ice_mesh *mesh, ice_kept_rasters *kept,
                                    ice_error *err) {
  const ice_condition *end = deck->conditions + deck->n_conditions;
  for (const ice_condition *c = deck->conditions; c < end; c++)
    for (int component = 0; component < ICE_COUNT(c->fixed) && !err->status; component++)
      prescribe(deck, mesh, c, component, kept, err);
  return err->status;
}

ice_edge_table ice_conditions_by_edge(const ice_deck *deck, const ice_mesh *mesh) {
  const ice_condition *end = deck->conditions + deck->n_conditions;
  int64_t n_edges = 0;
  for (const ice_condition *c = deck->conditions; c < end; c++)
    n_edges += ice_mesh_boundary(mesh, c->name)->count;
  ice_edge_table table = ice_edge_table_create(n_edges);
  for (const ice_condition *c = deck->conditions; c < end; c++) {
    const ice_boundary *boundary = ice_mesh_boundary(mesh, c->name);
    for (int64_t i = 0; i < boundary->count; i++)
      ice_edge_table_mark(&table, boundary->edges[i][0], boundary->edges[i][1],
                          1 << c->type | (ice_condition_is_inlet(c) ? ICE_EDGE_IS_INLET : 0));
  }
  return table;
}
