#include "setup/mesh_check.h"

#include "setup/edges.h"

static ice_status check_coordinates(const ice_mesh *mesh, const char *source, ice_error *err) {
  ice_global bad = mesh->nodes.count;
#pragma omp parallel for reduction(min : bad)
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    if (!isfinite(mesh->x[v]) || !isfinite(mesh->y[v])) bad = ice_min(bad, v);
  if (bad < mesh->nodes.count)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: vertex %" PRId64 " (counting from 0) is at x = %g, y = %g; give it finite "
             "coordinates",
             source, mesh->nodes.first + bad, mesh->x[bad], mesh->y[bad]);
  return ice_agree(mesh->comm, err);
}

static ice_local first_flat(const ice_system *builder, ice_flaw_search job) {
  job.from_end = ice_builder_begin_search(builder);
  ICE_EACH(builder, find_flat_triangle, &job, job.count);
  return ice_builder_end_search(builder, job.from_end, job.count);
}

/* The first triangle of the slab that has no area, or else their count. */
static ice_global find_flat(const ice_system *builder, const ice_mesh *mesh,
                            const ice_global *triangles) {
  enum { FACES_AT_ONCE = 1 << 20 }; /* bounds the memory for the coordinates of their corners */
  if (mesh->comm->size == 1) {
    const ice_flaw_search job = {
        (ice_local)mesh->faces.count, .triangles = triangles,
        .x = ice_system_borrow(builder, mesh->x, mesh->nodes.count, sizeof *mesh->x),
        .y = ice_system_borrow(builder, mesh->y, mesh->nodes.count, sizeof *mesh->y)};
    const ice_local bad = first_flat(builder, job);
    ice_system_give_back(builder, job.x);
    ice_system_give_back(builder, job.y);
    return bad;
  }
  ice_global bad = mesh->faces.count;
  const ice_global longest = ice_slab_of(mesh->faces.total, 0, mesh->comm->size).count;
  for (ice_global done = 0; done < longest; done += FACES_AT_ONCE) {
    const ice_global start = ice_min(done, mesh->faces.count);
    const ice_local count = (ice_local)ice_min(FACES_AT_ONCE, mesh->faces.count - start);
    ice_selection corners = ice_mesh_select_corners(mesh, start, count);
    double *x = ice_selection_read(&corners, mesh->x, sizeof *x);
    double *y = ice_selection_read(&corners, mesh->y, sizeof *y);
    const ice_local found = first_flat(builder, (ice_flaw_search){count, .x = x, .y = y});
    if (found < count) bad = ice_min(bad, start + found);
    free(x);
    free(y);
    ice_selection_free(&corners);
  }
  return bad;
}

static ice_status check_areas(const ice_system *builder, const ice_mesh *mesh,
                              const ice_global *triangles, const char *source, ice_error *err) {
  const ice_global bad = find_flat(builder, mesh, triangles);
  const bool is_bad = bad < mesh->faces.count;
  const ice_global *corner = mesh->triangles[bad];
  double *x = ice_mesh_gather(mesh, corner, is_bad, mesh->x, sizeof *x);
  double *y = ice_mesh_gather(mesh, corner, is_bad, mesh->y, sizeof *y);
  if (is_bad)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: triangle %" PRId64 " (counting from 0) has no area: its vertices %" PRId64
             ", %" PRId64 " and %" PRId64 " lie on one line, at x = %g, y = %g; remove it or move "
             "them apart",
             source, mesh->faces.first + bad, corner[0], corner[1], corner[2], *x, *y);
  free(x);
  free(y);
  return ice_agree(mesh->comm, err);
}

static ice_status check_repeats(const ice_system *builder, const ice_mesh *mesh,
                                const ice_global *triangles, const char *source, ice_error *err) {
  const ice_local n_nodes = (ice_local)mesh->nodes.count, n_faces = (ice_local)mesh->faces.count;
  ice_flaw_search job = {n_nodes, ice_builder_begin_search(builder), triangles,
                         .keyed = ice_system_array(builder, n_faces, sizeof *job.keyed)};
  ICE_EACH(builder, key_triangle, &job, n_faces);
  ice_route route;
  const ice_node_grouping grouping =
      ice_mesh_group_by_node(builder, mesh, job.keyed, n_faces, &route);
  ice_route_free(&route);
  job.start = grouping.groups.start;
  job.hashes = grouping.values;
  ICE_EACH(builder, find_repeat, &job, n_nodes);
  ice_node_grouping_release(builder, &grouping);
  const ice_local bad = ice_builder_end_search(builder, job.from_end, n_nodes);
  if (bad < n_nodes)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: a triangle at vertex %" PRId64 " (counting from 0; x = %g, y = %g) is listed "
             "twice; list each one once",
             source, mesh->nodes.first + bad, mesh->x[bad], mesh->y[bad]);
  return ice_agree(mesh->comm, err);
}

/* For each entry of the table, whether it is the side of a triangle. */
static int64_t *find_sides(const ice_mesh *mesh, const ice_edge_table *table) {
  int64_t *is_side = ice_alloc(table->capacity, sizeof *is_side);
#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++)
    for (int i = 0; i < 3; i++) {
      if (!ice_edge_table_may_touch(table, mesh->triangles[f][i])) continue;
      const ice_marked_edge *entry =
          ice_edge_table_find(table, mesh->triangles[f][i], mesh->triangles[f][(i + 1) % 3]);
      if (entry->marks) __atomic_store_n(&is_side[entry - table->entries], 1, __ATOMIC_RELAXED);
    }
  ice_comm_max(mesh->comm, is_side, table->capacity);
  return is_side;
}

static ice_status check_boundaries(const ice_mesh *mesh, const char *source, ice_error *err) {
  if (mesh->n_boundaries == 0) return ICE_OK;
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

ice_status ice_mesh_check(const ice_system *builder, const ice_mesh *mesh, const char *source,
                          bool is_ours, ice_error *err) {
  if (check_coordinates(mesh, source, err)) return err->status;
  const ice_global *triangles =
      ice_system_borrow(builder, mesh->triangles, mesh->faces.count, sizeof *mesh->triangles);
  if (!check_areas(builder, mesh, triangles, source, err) && !check_boundaries(mesh, source, err) &&
      !is_ours)
    check_repeats(builder, mesh, triangles, source, err);
  ice_system_give_back(builder, triangles);
  return err->status ? err->status : ice_system_finish(builder, NULL, err);
}
