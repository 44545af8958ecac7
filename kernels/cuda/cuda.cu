/* The cuda back end: its devices, its queues and its table. */
#include "cuda/operator.cuh"

#include <stdio.h>

namespace {

__global__ void do_nothing() {}

/* CUDA numbers only the GPUs that CUDA_VISIBLE_DEVICES leaves it. */
int choose_device(const ice_comm *comm, int number, int count) {
  return number < 0 ? comm->node_rank % count : number;
}

/* Starts the driver and the GPU's context. If that fails, it does so again in open_device(). */
void wake(const ice_comm *comm, int number) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0)
    (void)cudaSetDevice(choose_device(comm, number, count));
}

ice_status open_device(const ice_comm *comm, int number, ice_device *device, ice_error *err) {
  int count = 0, driver = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return ice_fail(err, ICE_SYSTEM_FAULT, "no GPU was found: there is no NVIDIA driver");
  if (counted != cudaSuccess)
    return ice_fail(err, ICE_SYSTEM_FAULT, "no GPU was found: %s", cudaGetErrorString(counted));

  if (number >= count)
    return ice_fail(err, ICE_SYSTEM_FAULT, "there is no GPU %d: %d are visible, numbered from 0",
                    number, count);
  device->number = number = choose_device(comm, number, count);
  device->is_selected = cudaGetDevice(&device->displaced) == cudaSuccess;
  cudaDeviceProp properties;
  size_t free_bytes = 0, total_bytes = 0;
  if (!ice_cuda_ok(cudaSetDevice(number), "cudaSetDevice", err) ||
      !ice_cuda_ok(cudaGetDeviceProperties(&properties, number), "cudaGetDeviceProperties", err) ||
      !ice_cuda_ok(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo", err))
    return err->status;
  cudaFuncAttributes attributes;
  if (cudaFuncGetAttributes(&attributes, do_nothing) != cudaSuccess)
    return ice_fail(err, ICE_SYSTEM_FAULT,
                    "this icestream has no code for the %s: build it with "
                    "-DCMAKE_CUDA_ARCHITECTURES=%d%d",
                    properties.name, properties.major, properties.minor);

  snprintf(device->description, sizeof device->description, "%s", properties.name);
  device->free_bytes = (double)free_bytes;
  device->shared_bytes = (int64_t)properties.sharedMemPerBlockOptin;
  memcpy(&device->identity, properties.uuid.bytes, sizeof device->identity);
  return ICE_OK;
}

int select_device(int number) {
  int before = number;
  if (cudaGetDevice(&before) != cudaSuccess ||
      (before != number && cudaSetDevice(number) != cudaSuccess))
    (void)cudaGetLastError(); /* any work on a device that cannot be had fails by itself */
  return before;
}

int gpu_of(const void *memory) {
  cudaPointerAttributes attributes = {};
  (void)cudaPointerGetAttributes(&attributes, memory);
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged
             ? attributes.device
             : -1;
}

ice_queue *create_queue() {
  ice_queue *queue = (ice_queue *)ice_alloc(1, sizeof *queue);
  int device = 0, shared_bytes = 0;
  ICE_CUDA(queue, cudaGetDevice(&device));
  ICE_CUDA(queue,
           cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  queue->shared_bytes = shared_bytes;
  cudaFuncAttributes code = {}; /* which may be for an older GPU than this */
  ICE_CUDA(queue, cudaFuncGetAttributes(&code, do_nothing));
  queue->overlaps = code.ptxVersion >= ICE_LEAST_ARCHITECTURE_TO_OVERLAP;
  ICE_CUDA(queue, cudaStreamCreateWithFlags(&queue->stream, cudaStreamNonBlocking));
  ICE_CUDA(queue, cudaEventCreateWithFlags(&queue->mark, cudaEventDisableTiming));
  ice_cuda_open_pool(queue, device);
  const size_t size = sizeof(ice_exact_sum);
  queue->sums = (ice_exact_sum *)ice_cuda_allocate(queue, ICE_WORKING_MEMORY, ICE_SUMS, size);
  queue->finished_sums =
      (ice_exact_sum *)ice_cuda_allocate(queue, ICE_STAGING_MEMORY, ICE_SUMS, size);
  return queue;
}

/* After a fault too, or a process that lives on would lose the GPU's memory. */
void destroy_queue(ice_queue *queue) {
  while (queue->n_allocations) ice_cuda_release(queue, queue->allocations[0].memory);
  if (queue->stream) (void)cudaStreamSynchronize(queue->stream);
  ice_cuda_drop_recordings(queue);
  ice_cuda_drop_staging(queue);
  if (queue->pool) (void)cudaMemPoolDestroy(queue->pool);
  if (queue->mark) (void)cudaEventDestroy(queue->mark);
  if (queue->stream) (void)cudaStreamDestroy(queue->stream);
  free(queue->allocations);
  free(queue);
}

/* One launch, where a copy and a clearing would take two slower ones. */
__global__ void hand_over(ice_exact_sum *sums, ice_exact_sum *to_host) {
  ice_take_turn();
  to_host[blockIdx.x].word[threadIdx.x] = sums[blockIdx.x].word[threadIdx.x];
  sums[blockIdx.x].word[threadIdx.x] = 0;
}

ice_status finish(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  ice_launch(queue, hand_over, ICE_SUMS, ICE_SUM_WORDS, 0, queue->sums, queue->finished_sums);
  ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
  if (queue->fault.status) return ice_fail(err, queue->fault.status, "%s", queue->fault.message);
  memcpy(sums, queue->finished_sums, ICE_SUMS * sizeof *sums);
  return err->status;
}

__global__ void round_sums(ice_exact_sum *sums, double *to) {
  ice_take_turn();
  __shared__ ice_exact_sum sum;
  sum.word[threadIdx.x] = sums[blockIdx.x].word[threadIdx.x];
  sums[blockIdx.x].word[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) to[blockIdx.x] = ice_exact_sum_value(&sum);
}

void total(ice_queue *queue, double *to, int count) {
  ice_launch(queue, round_sums, count, ICE_SUM_WORDS, 0, queue->sums, to);
}

void recover(ice_queue *queue) {
  if (queue->ran_out) queue->fault.status = ICE_OK;
  queue->ran_out = false;
  ICE_CUDA(queue, cudaMemsetAsync(queue->sums, 0, ICE_SUMS * sizeof *queue->sums, queue->stream));
}

void mark(ice_queue *queue) { ICE_CUDA(queue, cudaEventRecord(queue->mark, queue->stream)); }

void wait_for_mark(ice_queue *queue) { ICE_CUDA(queue, cudaEventSynchronize(queue->mark)); }

ice_operator *create(ice_queue *queue, const ice_domain *, const ice_tile_plan *plan,
                     const ice_sheet *sheet) {
  ice_operator *op = (ice_operator *)ice_alloc(1, sizeof *op);
  op->queue = queue;
  op->sheet = sheet;
  op->tiled.plan = *plan;
  return op;
}

/* Its arrays go with the queue. */
void destroy(ice_operator *op) { free(op); }

constexpr int PREPARING_THREADS = 256;

__global__ void __launch_bounds__(PREPARING_THREADS, 4)
    prepare_tiles(const __grid_constant__ ice_tiled tiled) {
  ice_take_turn();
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

void prepare(ice_operator *op) {
  ice_tiled_bind(&op->tiled, op->sheet, &ice_backend_cuda, op->queue);
  op->laws = ice_laws_of(&op->sheet->glacier);
  ice_launch(op->queue, prepare_tiles, op->tiled.plan.n_tiles, PREPARING_THREADS, 0, op->tiled);
}

double bytes_per_sweep(ice_operator *op) {
  const ice_tile_plan &plan = op->tiled.plan;
  ice_tile *tiles = (ice_tile *)ice_alloc(plan.n_tiles, sizeof *tiles);
  ice_cuda_copy(op->queue, tiles, plan.tiles, plan.n_tiles * sizeof *tiles);
  double bytes = 0;
  for (ice_local t = 0; t < plan.n_tiles; t++) bytes += ice_tile_traffic(&op->tiled, &tiles[t]);
  free(tiles);
  return bytes;
}

} // namespace

const ice_backend ice_backend_cuda = {.name = "cuda",
                                      .tile_size = 256,
                                      .is_gpu = true,
                                      .open = open_device,
                                      .wake = wake,
                                      .select = select_device,
                                      .gpu_of = gpu_of,
                                      .shared_bytes = ice_cuda_shared_bytes,
                                      .create_queue = create_queue,
                                      .destroy_queue = destroy_queue,
                                      .allocate = ice_cuda_allocate,
                                      .release = ice_cuda_release,
                                      .copy = ice_cuda_copy,
                                      .trim = ice_cuda_trim,
                                      .peak_bytes = ice_cuda_peak_bytes,
                                      .each = ice_cuda_each,
                                      .prefix_sum = ice_cuda_prefix_sum,
                                      .order = ice_cuda_order,
                                      .group = ice_cuda_group,
                                      .finish = finish,
                                      .total = total,
                                      .recover = recover,
                                      .mark = mark,
                                      .wait_for_mark = wait_for_mark,
                                      .create = create,
                                      .destroy = destroy,
                                      .gather = ice_cuda_gather,
                                      .prepare = prepare,
                                      .sweep = ice_cuda_sweep,
                                      .bytes_per_sweep = bytes_per_sweep,
                                      .report = ice_cuda_report,
                                      .algebra = &ice_cuda_algebra};
