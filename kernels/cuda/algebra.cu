/* The sparse algebra of the cuda back end, for rows that have no tiles. */
#include "cuda/tile.cuh"

#include <cub/device/device_scan.cuh>

namespace {

constexpr int THREADS = 256;

int64_t blocks_for(int64_t threads) { return (threads + THREADS - 1) / THREADS; }

__device__ int64_t thread_index() { return (int64_t)blockIdx.x * blockDim.x + threadIdx.x; }

#define DEFINE_LOOP(name, job_type)                                                                \
  __global__ void loop_##name(const __grid_constant__ job_type job, ice_local count) {             \
    if (thread_index() < count) ice_##name(&job, (ice_local)thread_index());                       \
  }

/* A warp sums a tile's worth at a time. A block gathers those exactly, and passes them on once. */
template <typename Term>
__device__ void sum_in_grains(Term term, ice_local count, int grain, ice_exact_sum *total) {
  __shared__ ice_exact_sum of_block;
  if (threadIdx.x < ICE_SUM_WORDS) of_block.word[threadIdx.x] = 0;
  __syncthreads();
  const int64_t stride = (int64_t)gridDim.x * (THREADS / WARP) * grain;
  for (int64_t first = thread_index() / WARP * grain; first < count; first += stride) {
    const ice_local end = (ice_local)ice_min(first + grain, count);
    double sum = 0;
#pragma unroll 4
    for (ice_local i = (ice_local)first + threadIdx.x % WARP; i < end; i += WARP) sum += term(i);
    sum = warp_sum(sum);
    if (threadIdx.x % WARP == 0) add_exactly(&of_block, sum);
  }
  __syncthreads();
  if (threadIdx.x < ICE_SUM_WORDS && of_block.word[threadIdx.x])
    atomicAdd((unsigned long long *)&total->word[threadIdx.x],
              (unsigned long long)of_block.word[threadIdx.x]);
}

#define DEFINE_SUMMED_LOOP(name, job_type)                                                         \
  __global__ void loop_##name(const __grid_constant__ job_type job, ice_local count, int grain,    \
                              ice_exact_sum *total) {                                              \
    sum_in_grains([&](ice_local i) { return ice_##name(&job, i); }, count, grain, total);          \
  }

ICE_LOOPS(DEFINE_LOOP)
ICE_SUMMED_LOOPS(DEFINE_SUMMED_LOOP)

/* Several lanes share a row. How many depends on the kind of matrix alone, so that the order of a
 * row's sum doesn't depend on the rank that holds it. */
template <ice_block_kind KIND, int LANES>
__global__ void pass_rows(const __grid_constant__ ice_pass pass) {
  const int64_t row = thread_index() / LANES;
  const int lane = threadIdx.x % LANES;
  ice_motion sum = ice_no_motion();
  if (row < pass.matrix.n_rows) sum = ice_pass_sum(&pass, (ice_local)row, lane, LANES, KIND);
  for (int apart = LANES / 2; apart > 0; apart /= 2) {
    sum[ICE_X] += __shfl_down_sync(~0U, sum[ICE_X], apart);
    sum[ICE_Y] += __shfl_down_sync(~0U, sum[ICE_Y], apart);
    sum[ICE_ROTATION] += __shfl_down_sync(~0U, sum[ICE_ROTATION], apart);
  }
  if (row < pass.matrix.n_rows && lane == 0)
    ice_pass_finish_row(&pass, (ice_local)row, sum, ice_height(KIND));
}

template <ice_block_kind KIND, int LANES> void launch_pass(ice_operator *op, const ice_pass *pass) {
  ice_launch(op->queue, pass_rows<KIND, LANES>, blocks_for((int64_t)pass->matrix.n_rows * LANES),
             THREADS, 0, *pass);
}

/* A lane gathers one entry of the product, so it sums in registers and needs no atomics. */
template <ice_block_kind KIND, int LANES>
__global__ void multiply_rows(const __grid_constant__ ice_product job) {
  const int64_t row = thread_index() / LANES;
  if (row >= job.out.n_rows) return;
  const ice_local first = job.left.start[row], end = job.left.start[row + 1];
  const ice_local last = job.out.start[row + 1];
  for (ice_local at = job.out.start[row] + thread_index() % LANES; at < last; at += LANES) {
    const ice_local name = job.out.global_column[at];
    ice_block sum = ice_no_block();
    for (ice_local e = first; e < end; e++) {
      const ice_local *start = job.right.start + job.left.column[e];
      ice_local found = -1;
      for (ice_local k = start[0], stop = start[1]; k < stop; k++)
        found = job.right.global_column[k] == name ? k : found;
      if (found >= 0)
        sum = ice_block_multiply(sum, ice_entry_load(&job.left, e, KIND),
                                 ice_entry_load(&job.right, found, ice_kind_to(ice_width(KIND))),
                                 ice_width(KIND));
    }
    ice_entry_store(&job.out, at, ice_kind_to(ice_height(KIND)), sum);
  }
}

template <ice_block_kind KIND, int LANES>
void launch_multiply(ice_queue *queue, const ice_product *job) {
  ice_launch(queue, multiply_rows<KIND, LANES>, blocks_for((int64_t)job->out.n_rows * LANES),
             THREADS, 0, *job);
}

} // namespace

void ice_cuda_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
  const int64_t grains = (count + grain - 1) / grain;
  switch (loop) {
#define LAUNCH(name, job_type)                                                                     \
  case ICE_LOOP_##name:                                                                            \
    return ice_launch(queue, loop_##name, blocks_for(count), THREADS, 0, *(const job_type *)job,   \
                      count);
#define LAUNCH_SUMMED(name, job_type)                                                              \
  case ICE_LOOP_##name:                                                                            \
    return ice_launch(queue, loop_##name, ice_min(blocks_for(grains * WARP), MOST_BLOCKS),         \
                      THREADS, 0, *(const job_type *)job, count, grain, queue->sums);
    ICE_LOOPS(LAUNCH)
    ICE_SUMMED_LOOPS(LAUNCH_SUMMED)
  }
}

ice_local ice_cuda_prefix_sum(ice_queue *queue, ice_local *values, ice_local count) {
  size_t bytes = 0;
  ICE_CUDA(queue,
           cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, values, count + 1, queue->stream));
  void *scratch = ice_cuda_allocate(queue, ICE_WORKING_MEMORY, (int64_t)bytes, 1);
  ICE_CUDA(queue,
           cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, count + 1, queue->stream));
  ice_cuda_release(queue, scratch);
  ice_local total = 0;
  if (values) ice_cuda_copy(queue, &total, values + count, sizeof total);
  return total;
}

void ice_cuda_pass(ice_operator *op, ice_tile_set tiles, const ice_pass *pass) {
  if (pass->matrix.kind != ICE_FINE && tiles == ICE_INTERIOR_TILES) return;
  switch (pass->matrix.kind) {
  case ICE_FINE: return ice_cuda_pass_tiles(op, tiles, pass);
  case ICE_COARSE: return launch_pass<ICE_COARSE, 4>(op, pass);
  case ICE_TO_FINE: return launch_pass<ICE_TO_FINE, 1>(op, pass);
  case ICE_FINE_TRANSPOSED: return launch_pass<ICE_FINE_TRANSPOSED, 8>(op, pass);
  case ICE_COARSE_TRANSPOSED: return launch_pass<ICE_COARSE_TRANSPOSED, 8>(op, pass);
  }
}

void ice_cuda_multiply(ice_queue *queue, const ice_product *job) {
  switch (job->left.kind) {
  case ICE_FINE: return launch_multiply<ICE_FINE, 6>(queue, job);
  case ICE_COARSE: return launch_multiply<ICE_COARSE, 8>(queue, job);
  case ICE_FINE_TRANSPOSED: return launch_multiply<ICE_FINE_TRANSPOSED, 16>(queue, job);
  default: return launch_multiply<ICE_COARSE_TRANSPOSED, 16>(queue, job);
  }
}
