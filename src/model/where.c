#include "model/where.h"

#include "base/memory.h"
#include "base/text.h"
#include "mesh/edge_table.h"
#include "mesh/outer.h"
#include "model/formula.h"

#include <string.h>

/* The outer edges are refined as the mesh's last boundary, under a name that no file can hold. */
static const char OUTER[] = "/";

static bool has_where(const ice_condition *c) { return c->where.kind != ICE_SOURCE_NONE; }

static bool any_has_where(const ice_deck *deck) {
  for (int i = 0; i < deck->n_conditions; i++)
    if (has_where(&deck->conditions[i])) return true;
  return false;
}

void ice_where_prepare(const ice_deck *deck, ice_mesh *mesh) {
  if (any_has_where(deck)) ice_mesh_add_outer_boundary(mesh, OUTER);
}

/* A field of nodes at the middle of each edge, on every rank. The caller frees it. */
static double *at_middles(const ice_mesh *mesh, const ice_boundary *outer, const double *values) {
  ice_selection ends = ice_selection_create(mesh->comm, mesh->nodes,
                                            (const ice_global *)outer->edges, 2 * outer->count);
  double *middle = ice_selection_read(&ends, values, sizeof *values);
  ice_selection_free(&ends);
  for (int64_t i = 0; i < outer->count; i++) middle[i] = 0.5 * (middle[2 * i] + middle[2 * i + 1]);
  return middle;
}

/* Binds a formula that is then evaluated by the number of an outer edge. */
static ice_status bind_to_edges(ice_formula *formula, const ice_source *source,
                                const ice_mesh *mesh, const ice_boundary *outer,
                                const ice_deck *deck, ice_error *err) {
  const ice_node_list own = ice_boundary_nodes(outer, mesh->nodes);
  const ice_places places = {mesh, ICE_AT_NODES, .only = own.at, .count = own.count};
  ice_formula_bind(formula, source, ICE_PURE_NUMBER, &places, deck, err);
  free(own.at);
  if (ice_agree(mesh->comm, err)) return err->status;
  for (ice_formula_input *in = formula->inputs; in < formula->inputs + formula->n_inputs; in++) {
    if (!in->field.values) continue;
    in->field.values = at_middles(mesh, outer, in->field.values);
    free(in->copy);
    in->copy = in->field.values;
  }
  return ICE_OK;
}

static ice_status refuse_edge(const ice_condition *c, const ice_mesh *mesh,
                              const ice_global edge[2], const char *cause, ice_error *err) {
  ice_global ends[2] = {edge[0], edge[1]};
  const ice_boundary one = {.count = 1, .edges = &ends};
  double *x = at_middles(mesh, &one, mesh->x), *y = at_middles(mesh, &one, mesh->y);
  ice_fail(err, ICE_BAD_INPUT, "%s: boundaries.%s.where: at x = %g, y = %g %s", c->where.origin,
           c->name, *x, *y, cause);
  free(x);
  free(y);
  return err->status;
}

static ice_boundary *boundary_of(ice_mesh *mesh, const ice_condition *c) {
  const ice_boundary *found = ice_mesh_boundary(mesh, c->name);
  return found ? &mesh->boundaries[found - mesh->boundaries]
               : ice_mesh_add_boundary(mesh, c->name, 0);
}

static ice_status choose(const ice_condition *c, ice_mesh *mesh, const ice_boundary *outer,
                         const ice_deck *deck, ice_error *err) {
  if (strchr(c->name, '/') || c->name[0] == '.')
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: boundaries.%s: no file could hold this name; leave out its slashes and "
                    "any first dot",
                    c->origin, c->name);
  ice_boundary *chosen = boundary_of(mesh, c);
  chosen->edges = ice_resize(chosen->edges, outer->count, sizeof *chosen->edges);
  chosen->count = 0;
  ice_formula formula;
  bind_to_edges(&formula, &c->where, mesh, outer, deck, err);
  for (int64_t i = 0; i < outer->count && !err->status; i++) {
    const double value = ice_formula_at(&formula, i);
    if (isnan(value))
      refuse_edge(c, mesh, outer->edges[i], "it is NaN; make it 1 or 0 on every outer edge", err);
    if (value != 0) memcpy(chosen->edges[chosen->count++], outer->edges[i], sizeof *outer->edges);
  }
  ice_formula_free(&formula);
  if (chosen->count) return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: boundaries.%s.where: it holds at the middle of none of the %s outer edges; "
                  "check it, with x and y in metres, or leave the boundary out",
                  c->where.origin, c->name, ice_count(outer->count).text);
}

/* Takes from the earlier boundary the edges that the later one has. */
static ice_status hand_over(const ice_condition *earlier, const ice_condition *later,
                            ice_mesh *mesh, ice_error *err) {
  ice_boundary *loser = boundary_of(mesh, earlier), *winner = boundary_of(mesh, later);
  ice_edge_table won = ice_edge_table_create(winner->count);
  for (int64_t i = 0; i < winner->count; i++)
    ice_edge_table_mark(&won, winner->edges[i][0], winner->edges[i][1], 1);
  int64_t kept = 0;
  for (int64_t i = 0; i < loser->count && !err->status; i++) {
    if (!ice_edge_table_find(&won, loser->edges[i][0], loser->edges[i][1])->marks) {
      memmove(loser->edges[kept++], loser->edges[i], sizeof *loser->edges);
    } else if (earlier->inherited && earlier->type == ICE_VELOCITY) {
      char *cause = ice_text_format("the mesh file's boundary '%s' would still fix the velocity; "
                                    "give that one's condition again, before this one",
                                    earlier->name);
      refuse_edge(later, mesh, loser->edges[i], cause, err);
      free(cause);
    }
  }
  loser->count = kept;
  ice_edge_table_free(&won);
  return err->status;
}

ice_status ice_where_choose(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  if (!any_has_where(deck)) return ICE_OK;
  const ice_condition *first = deck->conditions, *end = first + deck->n_conditions;
  const ice_boundary outer = mesh->boundaries[--mesh->n_boundaries];
  for (const ice_condition *c = first; c < end && !err->status; c++)
    if (has_where(c)) choose(c, mesh, &outer, deck, err);
  free(outer.name);
  free(outer.edges);

  for (const ice_condition *later = first; later < end; later++)
    for (const ice_condition *earlier = first; earlier < later && !err->status; earlier++)
      if (has_where(earlier) || has_where(later)) hand_over(earlier, later, mesh, err);
  return err->status;
}
