#include "mesh/relocate.h"

#include "base/memory.h"

static double *onto_faces(const ice_mesh *mesh, const double *at_nodes) {
  ice_corners *at_corners = ice_mesh_at_corners(mesh, at_nodes, sizeof *at_nodes);
  double *at_faces = ice_alloc(mesh->faces.count, sizeof *at_faces);
  for (ice_global f = 0; f < mesh->faces.count; f++) at_faces[f] = ice_mean(at_corners[f]);
  free(at_corners);
  return at_faces;
}

/* Values arrive in the order of their triangles, so the sums don't depend on the ranks. */
static double *onto_nodes(const ice_mesh *mesh, const double *at_faces) {
  ice_selection corners = ice_mesh_select_corners(mesh, 0, mesh->faces.count);
  double *at_corners = ice_alloc(3 * mesh->faces.count, sizeof *at_corners);
  for (ice_global c = 0; c < 3 * mesh->faces.count; c++) at_corners[c] = at_faces[c / 3];
  at_corners = ice_route_send(&corners.route, at_corners, sizeof *at_corners);

  double *mean = ice_alloc(mesh->nodes.count, sizeof *mean);
  int *count = ice_alloc(mesh->nodes.count, sizeof *count);
  for (int64_t c = 0; c < corners.route.n_received; c++) {
    const ice_global v = corners.asked[c] - mesh->nodes.first;
    mean[v] += (at_corners[c] - mean[v]) / ++count[v];
  }
  free(count);
  free(at_corners);
  ice_selection_free(&corners);
  return mean;
}

double *ice_mesh_relocated(const ice_mesh *mesh, const ice_field *field) {
  return field->location == ICE_AT_NODES ? onto_faces(mesh, field->values)
                                         : onto_nodes(mesh, field->values);
}
