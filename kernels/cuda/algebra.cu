/* The sparse algebra of the cuda back end, for rows that have no tiles. */
#include "cuda/algebra.cuh"

#include <cub/device/device_scan.cuh>

namespace {

/* Several lanes share a row. How many depends on the kind and the whole size of the matrix alone,
 * so that the order of a row's sum doesn't depend on the rank that holds it. */
template <ice_block_kind KIND, int LANES>
__device__ void pass_row(const ice_pass &pass, int64_t row) {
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

template <ice_block_kind KIND, int LANES>
__global__ void pass_rows(const __grid_constant__ ice_pass pass) {
  ice_take_turn();
  pass_row<KIND, LANES>(pass, thread_index() / LANES);
}

constexpr int BIG_BLOCK = 1024;

template <ice_block_kind KIND, int LANES> __device__ void pass_in_block(const ice_pass &pass) {
  for (int first = 0; first < pass.matrix.n_rows; first += BIG_BLOCK / LANES)
    pass_row<KIND, LANES>(pass, first + threadIdx.x / LANES);
}

__device__ void apply_dense_in_block(const ice_pass &pass) {
  constexpr int LANES = 8;
  const int i = threadIdx.x / LANES;
  double sum = i < 3 * pass.matrix.n_rows ? ice_dense_sum(&pass, i, threadIdx.x % LANES, LANES) : 0;
  for (int apart = LANES / 2; apart > 0; apart /= 2) sum += __shfl_down_sync(~0U, sum, apart);
  if (i < 3 * pass.matrix.n_rows && threadIdx.x % LANES == 0) pass.out[i + i / 3] = (float)sum;
}

/* One block, whose barrier stands in for the launches. */
__global__ void __launch_bounds__(BIG_BLOCK)
    run_small_passes(const __grid_constant__ ice_small_passes list) {
  ice_take_turn();
  for (const ice_pass *pass = list.pass; pass < list.pass + list.count; pass++) {
    if (pass->dense) {
      apply_dense_in_block(*pass);
    } else if (pass->is_from_zero) {
      if (threadIdx.x < pass->matrix.n_rows) ice_pass_from_zero(pass, threadIdx.x);
    } else if (pass->matrix.kind == ICE_COARSE) {
      pass_in_block<ICE_COARSE, 4>(*pass);
    } else {
      pass_in_block<ICE_COARSE_TRANSPOSED, 32>(*pass);
    }
    __syncthreads();
  }
}

template <ice_block_kind KIND, int LANES> void launch_pass(ice_operator *op, const ice_pass *pass) {
  ice_launch(op->queue, pass_rows<KIND, LANES>, blocks_for((int64_t)pass->matrix.n_rows * LANES),
             THREADS, 0, *pass);
}

/* Or -1. The loads of a row of the usual length don't wait for each other. */
template <int USUAL_LENGTH>
__device__ ice_local find_column(const ice_local *columns, ice_local first, ice_local end,
                                 ice_local wanted) {
  ice_local found = -1;
#pragma unroll
  for (int k = 0; k < USUAL_LENGTH; k++)
    if (first + k < end && (columns + first)[k] == wanted) found = first + k;
#pragma unroll 1
  for (ice_local e = first + USUAL_LENGTH; e < end; e++)
    if (columns[e] == wanted) found = e;
  return found;
}

/* A lane gathers one entry of the product, so it sums in registers and needs no atomics. */
template <ice_block_kind KIND, int LANES>
__global__ void multiply_rows(const __grid_constant__ ice_product job) {
  ice_take_turn();
  constexpr int USUAL_LENGTH = KIND < ICE_FINE_TRANSPOSED ? 3 : 5; /* of P, and of A P */
  const int64_t row = thread_index() / LANES;
  if (row >= job.out.n_rows) return;
  const ice_local first = job.left.start[row], end = job.left.start[row + 1];
  const ice_local last = job.out.start[row + 1];
  for (ice_local at = job.out.start[row] + thread_index() % LANES; at < last; at += LANES) {
    const ice_local name = job.out.global_column[at];
    ice_block sum = ice_no_block();
    for (ice_local e = first; e < end; e++) {
      const ice_local *start = job.right.start + job.left.column[e];
      const ice_local found =
          find_column<USUAL_LENGTH>(job.right.global_column, start[0], start[1], name);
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

static void pass(ice_operator *op, ice_tile_set tiles, const ice_pass *pass) {
  if (pass->matrix.kind != ICE_FINE && tiles == ICE_INTERIOR_TILES) return;
  if (pass->matrix.is_small && pass->matrix.kind == ICE_COARSE)
    return launch_pass<ICE_COARSE, 16>(op, pass);
  if (pass->matrix.is_small && pass->matrix.kind == ICE_COARSE_TRANSPOSED)
    return launch_pass<ICE_COARSE_TRANSPOSED, 32>(op, pass);
  switch (pass->matrix.kind) {
  case ICE_FINE: return ice_cuda_pass_patches(op, tiles, pass);
  case ICE_COARSE: return launch_pass<ICE_COARSE, 4>(op, pass);
  case ICE_TO_FINE: return launch_pass<ICE_TO_FINE, 1>(op, pass);
  case ICE_FINE_TRANSPOSED: return launch_pass<ICE_FINE_TRANSPOSED, 8>(op, pass);
  case ICE_COARSE_TRANSPOSED: return launch_pass<ICE_COARSE_TRANSPOSED, 8>(op, pass);
  }
}

static void small_passes(ice_queue *queue, const ice_small_passes *passes) {
  ice_launch(queue, run_small_passes, 1, BIG_BLOCK, 0, *passes);
}

static void multiply(ice_queue *queue, const ice_product *job) {
  switch (job->left.kind) {
  case ICE_FINE: return launch_multiply<ICE_FINE, 5>(queue, job);
  case ICE_COARSE: return launch_multiply<ICE_COARSE, 8>(queue, job);
  case ICE_FINE_TRANSPOSED: return launch_multiply<ICE_FINE_TRANSPOSED, 12>(queue, job);
  default: return launch_multiply<ICE_COARSE_TRANSPOSED, 16>(queue, job);
  }
}

const ice_algebra ice_cuda_algebra = {.list_triangles = ice_cuda_list_triangles,
                                      .assemble = ice_cuda_assemble,
                                      .multiply = multiply,
                                      .pass = pass,
                                      .smooth = ice_cuda_smooth,
                                      .small_passes = small_passes,
                                      .begin_recording = ice_cuda_begin_recording,
                                      .end_recording = ice_cuda_end_recording,
                                      .replay = ice_cuda_replay};
