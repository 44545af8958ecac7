#include "mesh/check.h"

#include "base/hash.h"
#include "base/memory.h"
#include "physics/triangle.h"

#include <math.h>
#include <stdio.h>

enum { FACES_AT_ONCE = 1 << 20 }; /* bounds the memory for the coordinates of their corners */

static ice_status check_coordinates(const ice_mesh *mesh, const char *source, ice_error *err) {
  for (ice_global v = 0; v < mesh->nodes.count && !err->status; v++)
    if (!isfinite(mesh->x[v]) || !isfinite(mesh->y[v]))
      ice_fail(err, ICE_BAD_INPUT,
               "%s: vertex %" PRId64 " (counting from 0) is at x = %g, y = %g; give it finite "
               "coordinates",
               source, mesh->nodes.first + v, mesh->x[v], mesh->y[v]);
  return ice_agree(mesh->comm, err);
}

/* An area that is within rounding of the coordinates cannot be told from none. */
static bool is_degenerate(ice_corners x, ice_corners y) {
  const ice_shape shape = ice_triangle_shape((ice_corner_vectors){x, y});
  double rounding = 0;
  for (int i = 0; i < 3; i++)
    rounding += fabs(x.at[i] * shape.gradient.x.at[i]) + fabs(y.at[i] * shape.gradient.y.at[i]);
  return !(fabs(shape.twice_area) > 1e-15 * rounding);
}

static void check_areas(const ice_mesh *mesh, ice_global start, ice_global count,
                        const char *source, ice_error *err) {
  ice_selection corners = ice_mesh_select_corners(mesh, start, count);
  ice_corners *x = ice_selection_read(&corners, mesh->x, sizeof *mesh->x);
  ice_corners *y = ice_selection_read(&corners, mesh->y, sizeof *mesh->y);
  ice_global bad = count;
#pragma omp parallel for reduction(min : bad)
  for (ice_global f = 0; f < count; f++)
    if (is_degenerate(x[f], y[f])) bad = ice_min(bad, f);
  if (bad < count) {
    const ice_global *corner = mesh->triangles[start + bad];
    ice_fail(err, ICE_BAD_INPUT,
             "%s: triangle %" PRId64 " (counting from 0) has no area: its vertices %" PRId64
             ", %" PRId64 " and %" PRId64 " lie on one line, at x = %g, y = %g; remove it or move "
             "them apart",
             source, mesh->faces.first + start + bad, corner[0], corner[1], corner[2], x[bad].at[0],
             y[bad].at[0]);
  }
  free(x);
  free(y);
  ice_selection_free(&corners);
}

/* A triangle as its lowest vertex, and a hash of the other two. */
static ice_keyed key_of(const ice_global corner[3]) {
  const ice_global lowest = ice_min(corner[0], ice_min(corner[1], corner[2]));
  const ice_global highest = ice_max(corner[0], ice_max(corner[1], corner[2]));
  const ice_global sum = corner[0] + corner[1] + corner[2];
  return (ice_keyed){lowest, (int64_t)ice_hash(ice_hash(0, highest), sum)};
}

ice_status ice_mesh_check_repeats(const ice_mesh *mesh, const char *source, ice_error *err) {
  ice_keyed *faces = ice_alloc(mesh->faces.count, sizeof *faces);
#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++) faces[f] = key_of(mesh->triangles[f]);
  ice_route route;
  ice_groups groups = ice_mesh_group_by_node(mesh, &faces, mesh->faces.count, &route);
  const ice_local count = (ice_local)route.n_received, n_nodes = (ice_local)mesh->nodes.count;
  ice_route_free(&route);

  int64_t *hashes = ice_alloc(count, sizeof *hashes);
  ice_global bad = n_nodes;
#pragma omp parallel for reduction(min : bad)
  for (ice_local v = 0; v < n_nodes; v++) {
    const ice_local start = groups.start[v], end = groups.start[v + 1];
    for (ice_local k = start; k < end; k++) hashes[k] = faces[groups.member[k]].value;
    if (ice_sort_unique(hashes + start, end - start) < end - start) bad = ice_min(bad, v);
  }
  if (bad < n_nodes)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: a triangle at vertex %" PRId64 " (counting from 0; x = %g, y = %g) is listed "
             "twice; list each one once",
             source, mesh->nodes.first + bad, mesh->x[bad], mesh->y[bad]);
  free(hashes);
  free(faces);
  ice_groups_free(&groups);
  return ice_agree(mesh->comm, err);
}

/* For each entry of the table, whether it is the side of a triangle. */
static int64_t *find_sides(const ice_mesh *mesh, const ice_edge_table *table) {
  int64_t *is_side = ice_alloc(table->capacity, sizeof *is_side);
#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++)
    for (int i = 0; i < 3; i++) {
      const ice_marked_edge *entry =
          ice_edge_table_find(table, mesh->triangles[f][i], mesh->triangles[f][(i + 1) % 3]);
      if (entry->marks) __atomic_store_n(&is_side[entry - table->entries], 1, __ATOMIC_RELAXED);
    }
  ice_comm_max(mesh->comm, is_side, table->capacity);
  return is_side;
}

static ice_status check_boundaries(const ice_mesh *mesh, const char *source, ice_error *err) {
  const ice_boundary *first = mesh->boundaries, *end = first + mesh->n_boundaries;
  ice_edge_table table = ice_boundary_edges(first, mesh->n_boundaries);
  int64_t *is_side = find_sides(mesh, &table);
  for (const ice_boundary *b = first; b < end; b++)
    for (int64_t i = 0; i < b->count && !err->status; i++)
      if (!is_side[ice_edge_table_find(&table, b->edges[i][0], b->edges[i][1]) - table.entries])
        ice_fail(err, ICE_BAD_INPUT,
                 "%s: row %" PRId64 " of boundaries/%s joins the vertices %" PRId64 " and %" PRId64
                 " (all counting from 0), which is not the side of any triangle; list the edges of "
                 "a boundary as pairs of neighbouring vertices",
                 source, i, b->name, b->edges[i][0], b->edges[i][1]);
  free(is_side);
  ice_edge_table_free(&table);
  return err->status;
}

ice_status ice_mesh_check(const ice_mesh *mesh, const char *source, ice_error *err) {
  if (check_coordinates(mesh, source, err)) return err->status;
  const ice_global longest = ice_slab_of(mesh->faces.total, 0, mesh->comm->size).count;
  for (ice_global done = 0; done < longest; done += FACES_AT_ONCE) {
    const ice_global start = ice_min(done, mesh->faces.count);
    check_areas(mesh, start, ice_min(FACES_AT_ONCE, mesh->faces.count - start), source, err);
  }
  if (ice_agree(mesh->comm, err) || mesh->n_boundaries == 0) return err->status;
  return check_boundaries(mesh, source, err);
}

static bool obeys(ice_value_rule rule, double value) {
  switch (rule) {
  case ICE_NOT_NEGATIVE: return isfinite(value) && value >= 0;
  case ICE_POSITIVE: return isfinite(value) && value > 0;
  case ICE_FINITE_OR_NAN: return !isinf(value);
  case ICE_NOT_NEGATIVE_OR_NAN: return !isinf(value) && !(value < 0);
  default: return isfinite(value);
  }
}

/* A difference of two values that should be 0 can come out just below it. */
static void round_up_to_zero(ice_mesh *mesh, ice_field_id id) {
  ice_field *field = &mesh->fields[id];
  const ice_range range = ice_mesh_range(mesh, field);
  if (!(range.least < 0)) return;
  double *values = field->values ? field->values : &field->uniform;
  const ice_global count = field->values ? ice_mesh_slab(mesh, field->location).count : 1;
#pragma omp parallel for
  for (ice_global i = 0; i < count; i++)
    values[i] = ice_field_round_up(values[i], ice_field_table[id].quantity, range.most);
}

ice_status ice_mesh_check_field(ice_mesh *mesh, ice_field_id id, const char *source, double year,
                                ice_error *err) {
  static const char *const wanted[] = {[ICE_FINITE] = "a finite value",
                                       [ICE_NOT_NEGATIVE] = "a finite value of 0 or more",
                                       [ICE_POSITIVE] = "a finite value above 0",
                                       [ICE_FINITE_OR_NAN] = "a finite value, or NaN where free",
                                       [ICE_NOT_NEGATIVE_OR_NAN] =
                                           "a finite value of 0 or more, or NaN where free"};
  const ice_field *field = &mesh->fields[id];
  const ice_field_info *info = &ice_field_table[id];
  if (field->location == ICE_ABSENT) return ICE_OK;
  if (info->rule == ICE_NOT_NEGATIVE || info->rule == ICE_NOT_NEGATIVE_OR_NAN)
    round_up_to_zero(mesh, id);
  const ice_slab slab = ice_mesh_slab(mesh, field->location);
  ice_global first_bad = slab.count;
  int64_t n_bad = 0;
#pragma omp parallel for reduction(min : first_bad) reduction(+ : n_bad)
  for (ice_global i = 0; i < slab.count; i++)
    if (!obeys(info->rule, ice_field_at(field, i))) {
      first_bad = ice_min(first_bad, i);
      n_bad++;
    }
  ice_comm_sum(mesh->comm, &n_bad, 1);

  if (first_bad < slab.count) {
    const bool at_faces = field->location == ICE_AT_FACES;
    const double value =
        ice_field_at(field, first_bad) / ice_deck_unit_factor(info->quantity, year);
    char shown[32] = "NaN", place[64] = "";
    if (!isnan(value)) snprintf(shown, sizeof shown, "%g", value);
    if (!at_faces)
      snprintf(place, sizeof place, "; x = %g, y = %g", mesh->x[first_bad], mesh->y[first_bad]);
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s is %s at %s %" PRId64 " (counting from 0%s), and wrong in %" PRId64
             " place%s in all; it needs %s everywhere%s",
             source, info->name, shown, at_faces ? "triangle" : "vertex", slab.first + first_bad,
             place, n_bad, n_bad == 1 ? "" : "s", wanted[info->rule],
             isnan(value)
                 ? " (a fill such as -9999 reads as NaN, which an expression with isnan() can mend)"
                 : "");
  }
  return ice_agree(mesh->comm, err);
}
