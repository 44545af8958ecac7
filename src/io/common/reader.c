#include "io/common/reader.h"

#include "base/text.h"

ice_status ice_mesh_check_counts(const ice_comm *comm, const char *path, ice_global n_nodes,
                                 ice_global n_faces, ice_error *err) {
  if (n_nodes < 3 || n_faces < 1)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the mesh has %" PRId64 " vertices and %" PRId64
                    " triangles; it needs at least one whole triangle",
                    path, n_nodes, n_faces);
  const int64_t ranks_needed = (ice_max(n_nodes, n_faces) - 1) / ICE_MAX_PER_RANK + 1;
  if (ranks_needed > comm->size)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the mesh has %s vertices and %s triangles, but a rank can hold at most %s "
                    "of either; run on %" PRId64 " ranks or more",
                    path, ice_count(n_nodes).text, ice_count(n_faces).text,
                    ice_count(ICE_MAX_PER_RANK).text, ranks_needed);
  return ICE_OK;
}

ice_status ice_mesh_check_boundary_count(const char *path, int64_t count, ice_error *err) {
  if (count <= ICE_MOST_BOUNDARIES) return err->status;
  return ice_fail(err, ICE_BAD_INPUT, "%s: it names over %s boundaries; join some under one name",
                  path, ice_count(ICE_MOST_BOUNDARIES).text);
}
