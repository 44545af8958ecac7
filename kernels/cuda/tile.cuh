/* What the kernels that take a tile to a block share. docs/tiles.md explains the scheme. */
#ifndef ICE_CUDA_TILE_CUH
#define ICE_CUDA_TILE_CUH

#include "cuda/operator.cuh"

#include <cuda_pipeline.h>

constexpr int WARP = 32, MOST_THREADS = 256;

/* A tile has a little over two triangles to a vertex, which these get through in two rounds. */
constexpr int TRIANGLE_THREADS = 320;

/* Many more blocks than a GPU holds at once: the hardware then evens out tiles of unequal cost. */
constexpr int MOST_BLOCKS = 1 << 20;

constexpr int THREADS = 256; /* of a block that has no tile */

inline int64_t blocks_for(int64_t threads) { return (threads + THREADS - 1) / THREADS; }

__device__ inline int64_t thread_index() { return (int64_t)blockIdx.x * blockDim.x + threadIdx.x; }

struct tile_range {
  ice_local first, end;
};

inline tile_range range_of(const ice_tile_plan &plan, ice_tile_set tiles) {
  return tiles == ICE_BORDER_TILES ? tile_range{0, plan.n_border}
                                   : tile_range{plan.n_border, plan.n_tiles};
}

/* Launches a kernel whose blocks stride over a range of tiles, which it gets as its last argument.
 */
template <int MOST = MOST_THREADS, typename... Parameters, typename... Arguments>
void launch_tiles(ice_operator *op, void (*kernel)(Parameters...), tile_range range,
                  int64_t shared_bytes, Arguments... arguments) {
  constexpr int64_t WITHOUT_ASKING = 48 << 10;
  if (range.first == range.end) return;
  if (shared_bytes > WITHOUT_ASKING) {
    /* The limit is the whole process's, so asking for less could take it from another model. */
    cudaFuncAttributes attributes = {};
    ICE_CUDA(op->queue, cudaFuncGetAttributes(&attributes, kernel));
    ICE_CUDA(op->queue,
             cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  (int)(op->queue->shared_bytes - attributes.sharedSizeBytes)));
  }
  const int threads =
      (int)ice_min(MOST, (op->tiled.plan.size * MOST / MOST_THREADS + WARP - 1) / WARP * WARP);
  ice_launch(op->queue, kernel, ice_min(range.end - range.first, MOST_BLOCKS), threads,
             shared_bytes, arguments..., range);
}

/* A block's one dynamic allocation. Kernels lay their arrays out in it widest first, so that each
 * is aligned. */
__device__ inline char *shared_memory() {
  extern __shared__ __align__(16) char memory[];
  return memory;
}

/* Copies straight from global to shared memory, so that no load waits for the one before. */
template <typename T> __device__ void stage(T *to, const T *from) {
  __pipeline_memcpy_async(to, from, sizeof(T));
}

__device__ inline void finish_staging() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

/* Starts a run of an array on its way into the second-level cache. Lines are dealt out from the
 * block's last thread, which has the least other work, so the last warp alone may call this. */
template <typename T> __device__ void prefetch(const T *array, ice_local first, int count) {
  constexpr int PER_LINE = 128 / sizeof(T);
  const int at = (blockDim.x - 1 - threadIdx.x) * PER_LINE;
  if (at < count) asm volatile("prefetch.global.L2 [%0];" ::"l"(array + (uint32_t)(first + at)));
}

__device__ inline void prefetch_elements(const ice_tiled &tiled, const ice_laws &laws,
                                         const ice_tile &tile) {
  prefetch(tiled.stiffness, tile.first_element, tile.n_elements);
  for (int i = 0; i < 3; i++) {
    prefetch(tiled.plan.corners[i], tile.first_element, tile.n_elements);
    if (!(tile.content & ICE_HAS_DRAG)) continue;
    prefetch(tiled.strength[i], tile.first_element, tile.n_elements);
    if (laws.drag.form != ICE_DRAG_POWER)
      prefetch(tiled.limit[i], tile.first_element, tile.n_elements);
  }
  if (!laws.shears || !(tile.content & ICE_HAS_DRAG)) return;
  prefetch(tiled.column_stiffness, tile.first_element, tile.n_elements);
  prefetch(tiled.gamma, tile.first_element, tile.n_elements);
}

/* The laws that have kernels to themselves, which saves registers: n = 3, with... */
enum class law_family { linear_drag, cubic_drag, any };

template <law_family FAMILY, bool PIECES, bool SHEARS> struct specialisation {
  static constexpr law_family family = FAMILY;
  static constexpr bool pieces = PIECES, shears = SHEARS;

  /* With what is known of them as constants. */
  __device__ static ice_laws fix(ice_laws laws) {
    laws.shears = SHEARS;
    if (FAMILY != law_family::any) laws.n.kind = ICE_EXPONENT_THREE;
    if (FAMILY == law_family::cubic_drag) laws.drag.m.kind = ICE_EXPONENT_THREE;
    if (FAMILY == law_family::linear_drag) {
      laws.drag.m.kind = ICE_EXPONENT_ONE;
      laws.drag.form = ICE_DRAG_POWER;
    }
    return laws;
  }
};

template <bool SHEARS, typename Launch> void with_family(const ice_operator *op, Launch launch) {
  const bool pieces = op->tiled.glacier.physics.grounding == ICE_SUBELEMENT_2;
  const bool cubic = op->laws.n.kind == ICE_EXPONENT_THREE;
  if (cubic && ice_drag_is_linear(op->laws.drag))
    pieces ? launch(specialisation<law_family::linear_drag, true, SHEARS>())
           : launch(specialisation<law_family::linear_drag, false, SHEARS>());
  else if (cubic && op->laws.drag.m.kind == ICE_EXPONENT_THREE)
    pieces ? launch(specialisation<law_family::cubic_drag, true, SHEARS>())
           : launch(specialisation<law_family::cubic_drag, false, SHEARS>());
  else
    launch(specialisation<law_family::any, true, SHEARS>());
}

/* Calls `launch` with the specialisation that fits the operator. */
template <typename Launch> void with_specialisation(const ice_operator *op, Launch launch) {
  op->laws.shears ? with_family<true>(op, launch) : with_family<false>(op, launch);
}

__device__ inline double warp_sum(double term) {
  for (int apart = WARP / 2; apart > 0; apart /= 2) term += __shfl_down_sync(~0U, term, apart);
  return term;
}

/* An exact sum needs no order, so any thread may add to it at any time. */
__device__ inline void add_exactly(ice_exact_sum *sum, double value) {
  const ice_sum_term term = ice_exact_sum_split(value);
  for (int i = 0; i < 3; i++)
    atomicAdd((unsigned long long *)&sum->word[term.first + i], (unsigned long long)term.digit[i]);
}

/* Sums a tile in a fixed order. Adding that to the exact totals needs none. `partial` is shared
 * memory, with room for each sum of each warp. */
template <int COUNT>
__device__ void add_to_totals(const double *sums, double *partial, ice_exact_sum *totals) {
  for (int id = 0; id < COUNT; id++) {
    const double sum = warp_sum(sums[id]);
    if (threadIdx.x % WARP == 0) partial[threadIdx.x / WARP * COUNT + id] = sum;
  }
  __syncthreads();
  if (threadIdx.x >= COUNT) return;
  double sum = 0;
  for (int warp = 0; warp < blockDim.x / WARP; warp++) sum += partial[warp * COUNT + threadIdx.x];
  if (sum != 0) add_exactly(&totals[threadIdx.x], sum);
}

#endif
