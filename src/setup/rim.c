#include "setup/rim.h"

#include "base/memory.h"
#include "physics/triangle.h"
#include "setup/front_rules.h"
#include "setup/refine.h"

#include <string.h>

typedef struct {
  ice_global corners[3];
  ice_rim_point points[3];
  double twice_area, rise; /* [m^2]; that times the slope of the level */
} cut_triangle;

/* The corners of this rank's triangles that the front cuts. The caller frees them. */
static ice_global *list_corners(const ice_mesh *mesh, const ice_rim_point *points, int64_t *count) {
  bool *is_behind = ice_alloc(mesh->nodes.count, sizeof *is_behind);
  for (ice_global v = 0; v < mesh->nodes.count; v++) is_behind[v] = points[v].level < 0;
  bool(*sides)[3] = ice_mesh_at_corners(mesh, is_behind, sizeof *is_behind);
  ice_global(*corners)[3] = ice_alloc(0, sizeof *corners);
  *count = 0;
  for (ice_global f = 0, capacity = 0; f < mesh->faces.count; f++) {
    if (sides[f][0] == sides[f][1] && sides[f][0] == sides[f][2]) continue;
    if (*count == capacity)
      corners = ice_resize(corners, capacity = 2 * capacity + 1, sizeof *corners);
    memcpy(corners[(*count)++], mesh->triangles[f], sizeof *corners);
  }
  free(sides);
  free(is_behind);
  return corners[0];
}

/* Every rank gets them all, in the mesh's order, so that sums do not depend on the ranks. */
static cut_triangle *list_cut(const ice_mesh *mesh, const ice_rim_point *points, int64_t *count) {
  ice_global *corners = list_corners(mesh, points, count);
  ice_corners *x = ice_mesh_gather(mesh, corners, 3 * *count, mesh->x, sizeof(double));
  ice_corners *y = ice_mesh_gather(mesh, corners, 3 * *count, mesh->y, sizeof(double));
  ice_rim_point *at_corners = ice_mesh_gather(mesh, corners, 3 * *count, points, sizeof *points);
  cut_triangle *cut = ice_alloc(*count, sizeof *cut);
  for (int64_t t = 0; t < *count; t++) {
    ice_corners level;
    for (int i = 0; i < 3; i++) {
      cut[t].corners[i] = corners[3 * t + i];
      cut[t].points[i] = at_corners[3 * t + i];
      level.at[i] = at_corners[3 * t + i].level;
    }
    const ice_shape shape = ice_triangle_shape((ice_corner_vectors){x[t], y[t]});
    const ice_vec2 gradient = ice_scaled_gradient(shape, level);
    cut[t].twice_area = fabs(shape.twice_area);
    cut[t].rise = hypot(gradient.x, gradient.y);
  }
  free(at_corners);
  free(y);
  free(x);
  free(corners);
  return ice_comm_gather_lists(mesh->comm, cut, count, sizeof *cut);
}

/* Over the cut triangles at a vertex, and over their corners that have ice behind the front. */
typedef struct {
  double twice_area, rise;
  double thickness, base, n_behind;
} sums;

static void add_triangle(sums *sum, const cut_triangle *triangle, double thinnest) {
  sum->twice_area += triangle->twice_area;
  sum->rise += triangle->rise;
  for (const ice_rim_point *point = triangle->points; point < triangle->points + 3; point++) {
    if (point->level >= 0 || point->thickness < thinnest) continue;
    sum->thickness += point->thickness;
    sum->base += point->base;
    sum->n_behind++;
  }
}

void ice_rim_complete(const ice_mesh *mesh, double thinnest, ice_rim_point *points) {
  int64_t count = 0;
  cut_triangle *cut = list_cut(mesh, points, &count);
  sums *at_vertices = ice_alloc(mesh->nodes.count, sizeof *at_vertices);
  for (int64_t i = 0; i < 3 * count; i++) {
    const ice_global v = cut[i / 3].corners[i % 3] - mesh->nodes.first;
    if (v >= 0 && v < mesh->nodes.count) add_triangle(&at_vertices[v], &cut[i / 3], thinnest);
  }
  const double far = ice_mesh_span(mesh);
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    ice_rim_point *point = &points[v];
    const sums sum = at_vertices[v];
    const bool is_beyond = point->level >= 0;
    point->level = sum.rise > 0 ? point->level * sum.twice_area / sum.rise : is_beyond ? far : -far;
    if (is_beyond && sum.n_behind == 0) {
      point->thickness = 0;
    } else if (is_beyond && point->thickness < thinnest) {
      point->thickness = sum.thickness / sum.n_behind;
      point->base = sum.base / sum.n_behind;
    }
  }
  free(at_vertices);
  free(cut);
}

/* Whether any ice lies beyond the rim. If asked, it is cleared. */
static bool has_stranded_ice(ice_mesh *mesh, bool clears) {
  ice_field *thickness = &mesh->fields[ICE_FIELD_THICKNESS];
  ice_rim_point *points = ice_alloc(mesh->nodes.count, sizeof *points);
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    points[v] = (ice_rim_point){ice_field_at(&mesh->fields[ICE_FIELD_ICE_LEVELSET], v),
                                ice_field_at(thickness, v), 0};
  ice_rim_complete(mesh, 0, points);
  bool has_any = false;
  for (ice_global v = 0; thickness->values && v < mesh->nodes.count; v++) {
    has_any |= points[v].thickness != thickness->values[v];
    if (clears) thickness->values[v] = points[v].thickness;
  }
  free(points);
  return ice_comm_any(mesh->comm, has_any);
}

/* A finer rim is narrower, and what is left beyond it would pass for ice that someone has added. */
ice_status ice_rim_refine(const ice_system *builder, ice_mesh *mesh, const ice_deck *deck,
                          int64_t levels, ice_error *err) {
  if (levels) mesh->front_is_sharp = ice_front_rules_of(deck, mesh, ICE_NONE_SET).cuts_triangles;
  const bool has_rim = mesh->derived[ICE_FIELD_ICE_LEVELSET];
  const int64_t at_once = has_rim ? 1 : levels;
  for (int64_t done = 0; done < levels; done += at_once) {
    const bool fits = has_rim && !has_stranded_ice(mesh, false);
    ice_mesh_refine(builder, mesh, &deck->physics, at_once);
    if (ice_system_finish(builder, NULL, err)) break;
    if (fits) has_stranded_ice(mesh, true);
  }
  return err->status;
}
