#include "setup/boundary_select.h"

#include "base/memory.h"
#include "base/text.h"
#include "mesh/edge_table.h"
#include "mesh/outer.h"
#include "mesh/seams.h"
#include "setup/formula.h"

#include <string.h>

/* Seams and outer edges are refined as the last boundaries, under names that no file can hold. */
static const char SEAMS[] = "/seams", OVERLAP[] = "/overlap", OUTER[] = "/outer";

static bool has_where(const ice_condition *c) { return c->where.kind != ICE_SOURCE_NONE; }

static bool any_has_where(const ice_deck *deck) {
  for (int i = 0; i < deck->n_conditions; i++)
    if (has_where(&deck->conditions[i])) return true;
  return false;
}

/* ISSM leaves a seam open, and a file of ours was checked when it was made. */
static bool may_have_seams(const ice_deck *deck) {
  return ice_deck_mesh_name(deck) && !deck->stored.is_model;
}

static void add_seams(const ice_deck *deck, ice_mesh *mesh) {
  bool *has_condition = ice_alloc(mesh->n_boundaries, sizeof *has_condition);
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
    if (!has_where(c)) has_condition[ice_mesh_boundary(mesh, c->name) - mesh->boundaries] = true;
  ice_mesh_add_seams(mesh, has_condition, SEAMS, OVERLAP);
  free(has_condition);
}

void ice_boundary_select_prepare(const ice_deck *deck, ice_mesh *mesh) {
  if (may_have_seams(deck)) add_seams(deck, mesh);
  if (any_has_where(deck)) ice_mesh_add_outer_boundary(mesh, OUTER);
}

/* A field of nodes at the middle of each edge, on every rank. The caller frees it. */
static double *at_middles(const ice_mesh *mesh, const ice_boundary *outer, const double *values) {
  double *middle = ice_mesh_gather(mesh, outer->edges[0], 2 * outer->count, values, sizeof *values);
  for (int64_t i = 0; i < outer->count; i++) middle[i] = 0.5 * (middle[2 * i] + middle[2 * i + 1]);
  return middle;
}

/* Binds a formula that is then evaluated by the number of an outer edge. */
static ice_status bind_to_edges(ice_formula *formula, const ice_source *source,
                                const ice_places *ends, const ice_boundary *outer,
                                const ice_deck *deck, ice_error *err) {
  const ice_mesh *mesh = ends->mesh;
  ice_formula_bind(formula, source, ICE_UNIT_PURE_NUMBER, ends, deck, err);
  if (ice_agree(mesh->comm, err)) return err->status;
  for (int i = 0; i < formula->bound.n_inputs; i++) {
    ice_input *input = &formula->bound.inputs[i];
    if (!input->values) continue;
    double *middles = at_middles(mesh, outer, input->values);
    free(formula->copies[i]);
    input->values = formula->copies[i] = middles;
  }
  return ICE_OK;
}

static ice_vec2 middle_of(const ice_mesh *mesh, const ice_global edge[2]) {
  ice_global ends[2] = {edge[0], edge[1]};
  const ice_boundary one = {.count = 1, .edges = &ends};
  double *x = at_middles(mesh, &one, mesh->x), *y = at_middles(mesh, &one, mesh->y);
  const ice_vec2 middle = {*x, *y};
  free(x);
  free(y);
  return middle;
}

static ice_status refuse_edge(const ice_condition *c, const ice_mesh *mesh,
                              const ice_global edge[2], const char *cause, ice_error *err) {
  const ice_vec2 middle = middle_of(mesh, edge);
  return ice_fail(err, ICE_BAD_INPUT, "%s: boundaries.%s.where: at x = %g, y = %g %s",
                  c->where.origin, c->name, middle.x, middle.y, cause);
}

static ice_boundary *boundary_of(ice_mesh *mesh, const ice_condition *c) {
  const ice_boundary *found = ice_mesh_boundary(mesh, c->name);
  return found ? &mesh->boundaries[found - mesh->boundaries]
               : ice_mesh_add_boundary(mesh, c->name, 0);
}

static ice_status choose(const ice_condition *c, ice_mesh *mesh, const ice_boundary *outer,
                         const ice_places *ends, const ice_deck *deck, ice_error *err) {
  if (strchr(c->name, '/') || c->name[0] == '.')
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: boundaries.%s: no file could hold this name; leave out its slashes and "
                    "any first dot",
                    c->origin, c->name);
  ice_boundary *chosen = boundary_of(mesh, c);
  chosen->count = 0;
  ice_formula formula;
  bind_to_edges(&formula, &c->where, ends, outer, deck, err);
  for (int64_t i = 0; i < outer->count && !err->status; i++) {
    const double value = ice_formula_at(&formula, i);
    if (isnan(value))
      refuse_edge(c, mesh, outer->edges[i], "it is NaN; make it 1 or 0 on every outer edge", err);
    if (value != 0) ice_boundary_append(chosen, outer->edges[i][0], outer->edges[i][1]);
  }
  ice_formula_free(&formula);
  if (chosen->count) return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: boundaries.%s.where: it holds at the middle of none of the %s outer edges; "
                  "check it, with x and y in metres, or leave the boundary out",
                  c->where.origin, c->name, ice_count(outer->count).text);
}

/* Takes from a boundary the edges that are `taken` by later conditions, and marked with 1 + their
 * index. */
static ice_status hand_over(const ice_deck *deck, const ice_condition *earlier, ice_mesh *mesh,
                            const ice_edge_table *taken, ice_error *err) {
  ice_boundary *loser = boundary_of(mesh, earlier);
  int64_t kept = 0;
  for (int64_t i = 0; i < loser->count && !err->status; i++) {
    const int64_t later = ice_edge_table_find(taken, loser->edges[i][0], loser->edges[i][1])->marks;
    if (!later) {
      memmove(loser->edges[kept++], loser->edges[i], sizeof *loser->edges);
    } else if (earlier->inherited && earlier->type == ICE_BC_VELOCITY) {
      char *cause = ice_text_format("the mesh file's boundary '%s' would still fix the velocity; "
                                    "give that one's condition again, before this one",
                                    earlier->name);
      refuse_edge(&deck->conditions[later - 1], mesh, loser->edges[i], cause, err);
      free(cause);
    }
  }
  loser->count = kept;
  return err->status;
}

static void take(ice_edge_table *table, const ice_boundary *boundary, int64_t mark) {
  for (int64_t i = 0; i < boundary->count; i++) {
    const ice_global *ends = boundary->edges[i];
    if (!ice_edge_table_find(table, ends[0], ends[1])->marks)
      ice_edge_table_mark(table, ends[0], ends[1], mark);
  }
}

/* Two boundaries of the mesh's own may share an edge. If either has a `where`, the later wins. */
static ice_status share_out(const ice_deck *deck, ice_mesh *mesh, int64_t n_outer, ice_error *err) {
  int64_t n_named = 0;
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
    if (!has_where(c)) n_named += boundary_of(mesh, c)->count;
  ice_edge_table by_any = ice_edge_table_create(n_outer + n_named);
  ice_edge_table by_where = ice_edge_table_create(n_outer);
  for (int i = deck->n_conditions - 1; i >= 0 && !err->status; i--) {
    const ice_condition *c = &deck->conditions[i];
    if (!ice_land_margin_gives_way(deck, c))
      hand_over(deck, c, mesh, has_where(c) ? &by_any : &by_where, err);
    take(&by_any, boundary_of(mesh, c), 1 + i);
    if (has_where(c)) take(&by_where, boundary_of(mesh, c), 1 + i);
  }
  ice_edge_table_free(&by_any);
  ice_edge_table_free(&by_where);
  return err->status;
}

static ice_status choose_all(const ice_deck *deck, ice_mesh *mesh, const ice_boundary *outer,
                             ice_error *err) {
  const ice_node_list own = ice_boundary_nodes(outer, mesh->nodes);
  const ice_places ends = {mesh, ICE_AT_NODES, .only = own.at, .count = own.count};
  for (int i = 0; i < deck->n_conditions && !err->status; i++)
    if (has_where(&deck->conditions[i]))
      choose(&deck->conditions[i], mesh, outer, &ends, deck, err);
  free(own.at);
  return err->status ? err->status : share_out(deck, mesh, outer->count, err);
}

static bool lies_within(const ice_boundary *boundary, const ice_edge_table *table) {
  for (int64_t i = 0; i < boundary->count; i++)
    if (!ice_edge_table_find(table, boundary->edges[i][0], boundary->edges[i][1])->marks)
      return false;
  return true;
}

/* A `where` that also chooses other edges, such as all of them, may have met a seam by chance. */
static ice_status check_seams(const ice_deck *deck, ice_mesh *mesh, const ice_boundary *seams,
                              ice_error *err) {
  ice_edge_table all = ice_boundary_edges(seams, 1), rifts = ice_edge_table_create(seams->count);
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
    if (has_where(c) && lies_within(boundary_of(mesh, c), &all))
      take(&rifts, boundary_of(mesh, c), 1);
  for (int64_t i = 0; i < seams->count && !err->status; i++) {
    if (ice_edge_table_find(&rifts, seams->edges[i][0], seams->edges[i][1])->marks) continue;
    const ice_vec2 middle = middle_of(mesh, seams->edges[i]);
    ice_fail(
        err, ICE_BAD_INPUT,
        "%s: at x = %.10g, y = %.10g triangles lie side by side without sharing vertices, "
        "which would cut the ice there; merge the vertices that coincide, or if it is a "
        "rift, make its edges a named boundary of their own, or give their boundary a condition",
        ice_deck_mesh_name(deck), middle.x, middle.y);
  }
  ice_edge_table_free(&all);
  ice_edge_table_free(&rifts);
  return err->status;
}

static void refuse_overlap(const ice_deck *deck, const ice_mesh *mesh, const ice_global edge[2],
                           ice_error *err) {
  const ice_vec2 middle = middle_of(mesh, edge);
  ice_fail(err, ICE_BAD_INPUT,
           "%s: near x = %.10g, y = %.10g two parts of the mesh overlap, and their ice would not "
           "be joined; mesh them as one, so that they share their vertices",
           ice_deck_mesh_name(deck), middle.x, middle.y);
}

ice_status ice_boundary_select_choose(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  ice_boundary outer = {0}, seams = {0}, overlap = {0};
  if (any_has_where(deck)) outer = ice_mesh_take_last_boundary(mesh);
  if (may_have_seams(deck)) {
    overlap = ice_mesh_take_last_boundary(mesh);
    seams = ice_mesh_take_last_boundary(mesh);
  }
  if (outer.name) choose_all(deck, mesh, &outer, err);
  if (seams.count && !err->status) check_seams(deck, mesh, &seams, err);
  if (overlap.count && !err->status) refuse_overlap(deck, mesh, overlap.edges[0], err);
  ice_boundary_free(&outer);
  ice_boundary_free(&seams);
  ice_boundary_free(&overlap);
  return err->status;
}
