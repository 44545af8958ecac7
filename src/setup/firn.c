#include "setup/firn.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/union_find.h"

#include <math.h>

static const double LEVEL = 1e-6; /* no bed follows the flotation of its ice so closely [m] */
enum { GROUNDED = -1 };           /* stands for all vertices that certainly are */

/* A triangle with a corner that may hold firn, which also stands in for those that float. */
typedef struct {
  ice_global corners[3];
  bool is_level;
} fringe_triangle;

static bool may_be_firn(double height) { return height > 0 && isfinite(height); }

/* Every rank gets them all, since a fringe is a small part of a mesh. */
static fringe_triangle *list_fringe(const ice_mesh *mesh, const double *heights, int64_t *count) {
  double(*at)[3] = ice_mesh_at_corners(mesh, heights, sizeof *heights);
  fringe_triangle *triangles = ice_alloc(0, sizeof *triangles);
  *count = 0;
  for (ice_global f = 0, capacity = 0; f < mesh->faces.count; f++) {
    const double *h = at[f];
    int first = 0;
    while (first < 3 && !may_be_firn(h[first])) first++;
    if (first == 3) continue;
    if (*count == capacity)
      triangles = ice_resize(triangles, capacity = 2 * capacity + 1, sizeof *triangles);
    fringe_triangle *j = &triangles[(*count)++];
    j->is_level = fabs(h[1] - h[0]) < LEVEL && fabs(h[2] - h[0]) < LEVEL;
    for (int i = 0; i < 3; i++)
      j->corners[i] = isinf(h[i]) ? GROUNDED : mesh->triangles[f][h[i] > 0 ? i : first];
  }
  free(at);
  return ice_comm_gather_lists(mesh->comm, triangles, count, sizeof *triangles);
}

int64_t ice_firn_count(const ice_mesh *mesh, const double *heights) {
  int64_t n_triangles = 0, count = 0;
  fringe_triangle *triangles = list_fringe(mesh, heights, &n_triangles);
  ice_global *vertices = ice_alloc(3 * n_triangles + 1, sizeof *vertices);
  for (int64_t i = 0; i < 3 * n_triangles; i++) vertices[i] = triangles[i / 3].corners[i % 3];
  vertices[3 * n_triangles] = GROUNDED; /* which sorts to place 0 */
  const ice_local n_vertices = (ice_local)ice_sort_unique(vertices, 3 * n_triangles + 1);

  ice_local *parent = ice_union_find_create(n_vertices);
  bool *is_level = ice_alloc(n_vertices, sizeof *is_level);
  for (const fringe_triangle *j = triangles; j < triangles + n_triangles; j++) {
    ice_local place[3];
    for (int i = 0; i < 3; i++) {
      place[i] = (ice_local)ice_sorted_place(vertices, n_vertices, j->corners[i]);
      ice_union_find_join(parent, place[0], place[i]);
      is_level[place[i]] |= j->is_level;
    }
  }
  for (ice_local i = 1; i < n_vertices; i++)
    count += is_level[i] || ice_union_find_root(parent, i) != ice_union_find_root(parent, 0);
  free(is_level);
  free(parent);
  free(vertices);
  free(triangles);
  return count;
}
