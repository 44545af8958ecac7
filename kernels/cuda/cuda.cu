/* The cuda back end: setting the equations up on a GPU. */
#include "cuda/operator.cuh"

namespace {

constexpr int THREADS = 256;

__global__ void prepare_tiles(const __grid_constant__ ice_tiled tiled) {
  ice_tile *tile = &tiled.plan.tiles[blockIdx.x];
  if (threadIdx.x == 0) tile->content = 0;
  __syncthreads();
  uint32_t content = 0;
  for (int e = threadIdx.x; e < tile->n_elements; e += blockDim.x)
    content |= ice_prepare_element(&tiled, tile, tile->first_element + e);
  for (int v = threadIdx.x; v < tile->n_owned; v += blockDim.x)
    if (tiled.constraint[tile->first_node + v] != ICE_FREE) content |= ICE_HAS_CONSTRAINTS;
  if (content) atomicOr(&tile->content, content);
}

/* One launch, where a copy and a clearing would take two slower ones. */
__global__ void hand_over(ice_exact_sum *sums, ice_exact_sum *to_host) {
  to_host[blockIdx.x].word[threadIdx.x] = sums[blockIdx.x].word[threadIdx.x];
  sums[blockIdx.x].word[threadIdx.x] = 0;
}

ice_tile_plan upload_plan(ice_operator *op, ice_tile_plan plan, ice_local n_owned) {
  plan.tiles = ice_cuda_upload(op, plan.tiles, plan.n_tiles);
  plan.halo = ice_cuda_upload(op, plan.halo, plan.n_halo);
  for (ice_tile_corner *&corners : plan.corners)
    corners = ice_cuda_upload(op, corners, plan.n_elements);
  plan.face = ice_cuda_upload(op, plan.face, plan.n_elements);
  plan.slots = ice_cuda_upload(op, plan.slots, n_owned);
  return plan;
}

ice_glacier upload_glacier(ice_operator *op, ice_glacier glacier, const ice_domain *domain) {
  for (ice_field &field : glacier.fields)
    if (field.values)
      field.values = ice_cuda_upload(
          op, field.values, field.location == ICE_AT_FACES ? domain->n_faces : domain->n_nodes);
  return glacier;
}

ice_status wait_for_all(ice_operator *op, ice_error *err) {
  ICE_CUDA(op, cudaStreamSynchronize(op->stream));
  if (op->fault.status) ice_fail(err, op->fault.status, "%s", op->fault.message);
  return err->status;
}

void count_traffic(ice_operator *op) {
  const ice_tile_plan &plan = op->tiled.plan;
  ice_tile *tiles = (ice_tile *)ice_alloc(plan.n_tiles, sizeof *tiles);
  ice_cuda_copy(op, tiles, plan.tiles, plan.n_tiles * sizeof *tiles);
  for (ice_local t = 0; t < plan.n_tiles; t++)
    op->bytes_per_sweep += ice_tile_traffic(&op->tiled, &tiles[t]);
  free(tiles);
}

void prepare(ice_operator *op) {
  ice_launch(op, prepare_tiles, op->tiled.plan.n_tiles, THREADS, 0, op->tiled);
}

ice_status create(const ice_equations *equations, const ice_tile_plan *plan, ice_operator **created,
                  ice_error *err) {
  const ice_domain *domain = equations->domain;
  ice_operator *op = *created = (ice_operator *)ice_alloc(1, sizeof *op);
  ICE_CUDA(op, cudaStreamCreateWithFlags(&op->stream, cudaStreamNonBlocking));
  ICE_CUDA(op, cudaEventCreateWithFlags(&op->mark, cudaEventDisableTiming));
  ice_cuda_open_pool(op);

  ice_tiled &tiled = op->tiled;
  tiled.plan = upload_plan(op, *plan, domain->n_owned);
  tiled.glacier = upload_glacier(op, equations->glacier, domain);
  tiled.position = ice_cuda_upload(op, domain->position, domain->n_nodes);
  tiled.load = ice_cuda_upload(op, equations->load, domain->n_owned);
  tiled.constraint = ice_cuda_upload(op, equations->constraint, domain->n_nodes);
  tiled.directions = ice_cuda_upload(op, equations->directions, equations->n_directions);
  ice_tiled_allocate(&tiled, &ice_backend_cuda, op);
  op->laws = ice_laws_of(&equations->glacier);
  op->sums = (ice_exact_sum *)ice_cuda_allocate(op, ICE_WORKING_MEMORY, ICE_SUMS, sizeof *op->sums);
  op->finished_sums =
      (ice_exact_sum *)ice_cuda_allocate(op, ICE_STAGING_MEMORY, ICE_SUMS, sizeof *op->sums);

  prepare(op);
  count_traffic(op);
  return wait_for_all(op, err);
}

void destroy(ice_operator *op) {
  while (op->n_allocations) ice_cuda_release(op, op->allocations[0].memory);
  if (op->stream) ICE_CUDA(op, cudaStreamSynchronize(op->stream));
  if (op->recording) ICE_CUDA(op, cudaGraphExecDestroy(op->recording));
  if (op->pool) ICE_CUDA(op, cudaMemPoolDestroy(op->pool));
  if (op->mark) ICE_CUDA(op, cudaEventDestroy(op->mark));
  if (op->stream) ICE_CUDA(op, cudaStreamDestroy(op->stream));
  free(op->allocations);
  free(op);
}

ice_status finish(ice_operator *op, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  ice_launch(op, hand_over, ICE_SUMS, ICE_SUM_WORDS, 0, op->sums, op->finished_sums);
  if (!wait_for_all(op, err)) memcpy(sums, op->finished_sums, ICE_SUMS * sizeof *sums);
  return err->status;
}

void begin_recording(ice_operator *op) {
  ICE_CUDA(op, cudaStreamBeginCapture(op->stream, cudaStreamCaptureModeRelaxed));
  op->is_capturing = !op->fault.status;
}

/* Changing the kernels and arguments of the last recording costs far less than making a new one.
 * Each is a chain of kernels, so that can be done if the two are of one length. */
void end_recording(ice_operator *op) {
  /* Ending a capture that never began would leave an error for the first launch after recover(). */
  if (!op->is_capturing) return;
  op->is_capturing = false;
  cudaGraph_t graph = nullptr;
  if (!ice_cuda_ok(cudaStreamEndCapture(op->stream, &graph), "recording work", &op->fault)) return;
  size_t length = 0;
  ICE_CUDA(op, cudaGraphGetNodes(graph, nullptr, &length));
  cudaGraphExecUpdateResultInfo update;
  if (op->recording && (length != op->n_recorded ||
                        cudaGraphExecUpdate(op->recording, graph, &update) != cudaSuccess)) {
    (void)cudaGetLastError(); /* a refused change is no fault */
    ICE_CUDA(op, cudaGraphExecDestroy(op->recording));
    op->recording = nullptr;
  }
  if (!op->recording) ICE_CUDA(op, cudaGraphInstantiate(&op->recording, graph));
  op->n_recorded = length;
  ice_cuda_ok(cudaGraphDestroy(graph), "cudaGraphDestroy", &op->fault);
}

void replay(ice_operator *op) { ICE_CUDA(op, cudaGraphLaunch(op->recording, op->stream)); }

void recover(ice_operator *op) {
  if (op->ran_out) op->fault.status = ICE_OK;
  op->ran_out = false;
  ICE_CUDA(op, cudaMemsetAsync(op->sums, 0, ICE_SUMS * sizeof *op->sums, op->stream));
}

void mark(ice_operator *op) { ICE_CUDA(op, cudaEventRecord(op->mark, op->stream)); }

void wait_for_mark(ice_operator *op) { ICE_CUDA(op, cudaEventSynchronize(op->mark)); }

ice_usage usage(const ice_operator *op) { return {op->bytes_per_sweep, ice_cuda_peak_bytes(op)}; }

} // namespace

const ice_backend ice_backend_cuda = {.name = "cuda",
                                      .tile_size = 256,
                                      .queues_work = true,
                                      .open = ice_cuda_open,
                                      .shared_bytes = ice_cuda_shared_bytes,
                                      .create = create,
                                      .destroy = destroy,
                                      .prepare = prepare,
                                      .allocate = ice_cuda_allocate,
                                      .release = ice_cuda_release,
                                      .copy = ice_cuda_copy,
                                      .sweep = ice_cuda_sweep,
                                      .finish = finish,
                                      .begin_recording = begin_recording,
                                      .end_recording = end_recording,
                                      .replay = replay,
                                      .recover = recover,
                                      .mark = mark,
                                      .wait_for_mark = wait_for_mark,
                                      .report = ice_cuda_report,
                                      .usage = usage,
                                      .algebra = &ice_cuda_algebra};
