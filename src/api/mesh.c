/* A model's mesh as arrays, in and out. */
#include "api/model.h"

#include "base/memory.h"

static ice_status set_mesh(const ice_call *call, ice_error *err) {
  const ice_comm *comm = &call->handle->context->comm;
  const int64_t n_nodes = call->counts[0], n_faces = call->counts[1];
  const double *xy = call->in[0];
  const int64_t *triangles = call->in[1];
  int64_t totals[2] = {n_nodes, n_faces};
  ice_comm_sum(comm, totals, 2);
  if (n_nodes < 0 || n_faces < 0 || (n_nodes && !xy) || (n_faces && !triangles) || totals[0] < 3 ||
      totals[1] < 1)
    ice_fail(err, ICE_BAD_INPUT,
             "the given mesh needs three nodes and a triangle at the least, and arrays for them");
  const int64_t first_face = ice_comm_sum_before(comm, n_faces);
  for (int64_t i = 0; triangles && i < 3 * n_faces && !err->status; i++)
    if (triangles[i] < 0 || triangles[i] >= totals[0])
      ice_fail(err, ICE_BAD_INPUT,
               "the given mesh: triangle %" PRId64 " has the node %" PRId64
               ", but the nodes are numbered from 0 to %" PRId64 "; count from 0",
               first_face + i / 3, triangles[i], totals[0] - 1);
  if (ice_agree(comm, err)) return err->status;

  ice_mesh *mesh = &call->handle->given.mesh;
  ice_mesh_free(mesh);
  ice_mesh_create(mesh, comm, totals[0], totals[1]);
  ice_slab_fill(comm, mesh->faces, mesh->triangles, 0, triangles, n_faces, sizeof *mesh->triangles);
  double(*points)[2] = ice_alloc(mesh->nodes.count, sizeof *points);
  ice_slab_fill(comm, mesh->nodes, points, 0, xy, n_nodes, sizeof *points);
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    mesh->x[v] = points[v][0], mesh->y[v] = points[v][1];
  free(points);
  return ICE_OK;
}

int icestream_set_mesh(icestream_model *model, int64_t nodes, const double *xy, int64_t faces,
                       const int64_t *triangles) {
  return ice_model_call((ice_call){model, set_mesh, ICE_BEFORE_SET_UP, .counts = {nodes, faces},
                                   .in = {xy, triangles}});
}

static ice_status get_mesh(const ice_call *call, ice_error *err) {
  const ice_mesh *mesh = &call->handle->instance->problem.mesh;
  double *xy = call->out[0];
  for (ice_global v = 0; v < mesh->nodes.count && xy; v++)
    xy[2 * v] = mesh->x[v], xy[2 * v + 1] = mesh->y[v];
  if (call->out[1])
    ice_copy_in_parallel(call->out[1], mesh->triangles,
                         mesh->faces.count * sizeof *mesh->triangles);
  return err->status;
}

int icestream_get_mesh(icestream_model *model, double *xy, int64_t *triangles) {
  return ice_model_call((ice_call){model, get_mesh, .out = {xy, triangles}, .is_local = true});
}

static ice_status get_slab(const ice_call *call, ice_error *err) {
  const icestream_location at = call->array.at;
  if (at != ICESTREAM_NODES && at != ICESTREAM_FACES)
    return ice_fail(err, ICE_BAD_INPUT, "only nodes and faces have slabs");
  const ice_mesh *mesh = &call->handle->instance->problem.mesh;
  const ice_slab slab = at == ICESTREAM_FACES ? mesh->faces : mesh->nodes;
  if (call->out[0]) *(int64_t *)call->out[0] = slab.first;
  if (call->out[1]) *(int64_t *)call->out[1] = slab.count;
  return ICE_OK;
}

int icestream_slab(icestream_model *model, icestream_location at, int64_t *first, int64_t *count) {
  return ice_model_call(
      (ice_call){model, get_slab, .array.at = at, .out = {first, count}, .is_local = true});
}
