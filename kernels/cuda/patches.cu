/* The Jacobian at work, a patch to a block and a row to a thread. */
#include "cuda/algebra.cuh"

namespace {

constexpr int ROOM = 2016;      /* entries; an even mesh has seven to a row */
constexpr int IN_REGISTERS = 6; /* of a row's entries off the diagonal */
constexpr int STILL = ICE_PATCH_ROWS;

struct staged_patch {
  float4 values[ROOM];
  __align__(16) ice_local columns[ROOM];
};

/* A thread takes a row, but a warp should read consecutive bytes. Returns the matrix as it then
 * lies. The rare patch that finds no room stays where it is. The columns come first, so that x can
 * be fetched while the values travel. */
__device__ ice_sparse begin_staging(ice_sparse a, ice_patch patch, staged_patch *s) {
  constexpr int COLUMNS_AT_ONCE = sizeof(int4) / sizeof(ice_local);
  const ice_local first = patch.first_entry & -COLUMNS_AT_ONCE;
  const int count = patch.end_entry - first <= ROOM ? patch.end_entry - first : 0;
  for (int e = threadIdx.x * COLUMNS_AT_ONCE; e < count; e += ICE_PATCH_ROWS * COLUMNS_AT_ONCE)
    stage((int4 *)&s->columns[e], (const int4 *)&a.column[first + e]);
  __pipeline_commit();
  for (int e = threadIdx.x; e < count; e += ICE_PATCH_ROWS)
    stage(&s->values[e], (const float4 *)a.value + first + e);
  __pipeline_commit();
  if (count == 0) return a;
  a.value = (float *)(s->values - first);
  a.column = s->columns - first;
  return a;
}

__global__ void __launch_bounds__(ICE_PATCH_ROWS)
    pass_patches(const __grid_constant__ ice_pass given, ice_local first_patch) {
  ice_take_turn();
  __shared__ staged_patch staged;
  const ice_patch patch = given.matrix.patches[first_patch + blockIdx.x];
  ice_pass pass = given;
  pass.matrix = begin_staging(given.matrix, patch, &staged);
  finish_staging();
  const ice_local row = patch.first + threadIdx.x;
  if (row < patch.end) ice_pass_finish_row(&pass, row, ice_pass_sum(&pass, row, 0, 1, ICE_FINE), 2);
}

/* A row's first entries off the diagonal. Those that it lacks are zero. */
struct held_row {
  ice_block value[IN_REGISTERS];
  int column[IN_REGISTERS]; /* within the patch, or STILL */
};

__device__ void wait_for_all_but(int batches) {
  __pipeline_wait_prior(batches);
  __syncthreads();
}

/* Returns the product of those entries and the rest with x, in differences. */
template <bool HAS_X>
__device__ ice_motion hold_row(held_row &held, const ice_sparse &a, ice_patch patch,
                               ice_local first, ice_local end, const float *x, ice_motion own) {
  ice_motion at_neighbour[IN_REGISTERS];
  wait_for_all_but(HAS_X ? 1 : 0);
#pragma unroll
  for (int k = 0; k < IN_REGISTERS; k++) {
    const ice_local column = first + k < end ? a.column[first + k] : patch.first;
    held.column[k] = ice_patch_holds(patch, column) ? column - patch.first : STILL;
    if (HAS_X) at_neighbour[k] = ice_motion_load(x, column, 2);
  }
  if (HAS_X) wait_for_all_but(0);
  ice_motion sum = ice_no_motion();
#pragma unroll
  for (int k = 0; k < IN_REGISTERS; k++) {
    held.value[k] = first + k < end ? ice_entry_load(&a, first + k, ICE_FINE) : ice_no_block();
    if (HAS_X)
      sum = ice_block_apply(sum, held.value[k], ice_motion_add(at_neighbour[k], -1, own), 2);
  }
#pragma unroll 1
  for (ice_local e = first + IN_REGISTERS; HAS_X && e < end; e++)
    sum = ice_block_apply(sum, ice_entry_load(&a, e, ICE_FINE),
                          ice_motion_add(ice_motion_load(x, a.column[e], 2), -1, own), 2);
  return sum;
}

/* The changes take turns in two arrays, so that a step needs one barrier. */
template <bool HAS_X>
__global__ void __launch_bounds__(ICE_PATCH_ROWS, 4)
    smooth_patches(const __grid_constant__ ice_patch_smoothing job, ice_local first_patch) {
  ice_take_turn();
  __shared__ staged_patch staged;
  __shared__ ice_vec2f changes[2][ICE_PATCH_ROWS + 1];
  const ice_patch patch = job.a.patches[first_patch + blockIdx.x];
  const ice_sparse a = begin_staging(job.a, patch, &staged);
  const ice_local row = min(patch.first + (ice_local)threadIdx.x, patch.end - 1);
  const ice_local first = a.start[row], end = a.start[row + 1];
  const ice_block inverse = ice_block_load(job.inverse, row, 2, 2);
  const ice_motion own = HAS_X ? ice_motion_load(job.x, row, 2) : ice_no_motion();
  ice_motion residual = ice_motion_load(job.b, row, 2);
  if (HAS_X)
    residual = ice_block_apply(residual, ice_block_load(job.row_sums, row, 2, 2),
                               ice_motion_add(ice_no_motion(), -1, own), 2);
  if (threadIdx.x < 2) changes[threadIdx.x][STILL] = {0, 0};

  held_row held;
  residual =
      ice_motion_add(residual, -1, hold_row<HAS_X>(held, a, patch, first + 1, end, job.x, own));
  ice_patch_row state = {ice_no_motion(), ice_no_motion()};
  ice_motion unbalanced = residual;
#pragma unroll
  for (int step = 0; step < ICE_PATCH_STEPS; step++) {
    float *all = &changes[step % 2]->x;
    state = ice_patch_step(state, step, inverse, unbalanced);
    ice_motion_store(all, threadIdx.x, 2, state.change);
    __syncthreads();
    ice_motion pull = ice_patch_pull(&a, patch, first + 1 + IN_REGISTERS, end, all);
#pragma unroll
    for (int k = 0; k < IN_REGISTERS; k++)
      pull = ice_block_apply(pull, held.value[k], ice_motion_load(all, held.column[k], 2), 2);
    unbalanced = ice_motion_add(residual, -1, pull);
  }
  if (patch.first + threadIdx.x >= patch.end) return;
  const ice_block diagonal = first < end ? ice_entry_load(&a, first, ICE_FINE) : ice_no_block();
  ice_motion_store(job.change, row, 2, state.change);
  ice_motion_store(
      job.residual, row, 2,
      ice_block_apply(unbalanced, diagonal, ice_motion_add(ice_no_motion(), -1, state.change), 2));
}

} // namespace

void ice_cuda_pass_patches(ice_operator *op, ice_tile_set patches, const ice_pass *pass) {
  const ice_patch_range range = ice_patches_in(&pass->matrix, patches);
  ice_launch(op->queue, pass_patches, range.end - range.first, ICE_PATCH_ROWS, 0, *pass,
             range.first);
}

void ice_cuda_smooth(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job) {
  const ice_patch_range range = ice_patches_in(&job->a, patches);
  ice_launch(op->queue, job->x ? smooth_patches<true> : smooth_patches<false>,
             range.end - range.first, ICE_PATCH_ROWS, 0, *job, range.first);
}
