/* The loops of backend/loops.h that need no tiles. */
#include "cuda/loop.cuh"

namespace {

/* A block sums a tile's worth at a time. It gathers those exactly, and passes them on once. */
template <int COUNT, typename AddTerms>
__device__ void sum_in_grains(AddTerms add_terms, ice_local count, int grain,
                              ice_exact_sum *totals) {
  __shared__ ice_exact_sum of_block[COUNT];
  __shared__ double partial[COUNT * THREADS / WARP];
  int64_t *words = of_block->word;
  for (int i = threadIdx.x; i < COUNT * ICE_SUM_WORDS; i += THREADS) words[i] = 0;
  for (int64_t first = (int64_t)blockIdx.x * grain; first < count;
       first += (int64_t)gridDim.x * grain) {
    const ice_local end = (ice_local)ice_min(first + grain, count);
    double sums[COUNT] = {};
    for (ice_local i = (ice_local)first + threadIdx.x; i < end; i += THREADS) add_terms(i, sums);
    add_to_totals<COUNT>(sums, partial, of_block);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < COUNT * ICE_SUM_WORDS; i += THREADS)
    if (words[i]) atomicAdd((unsigned long long *)totals + i, (unsigned long long)words[i]);
}

#define ICE_DEFINE_SUMS(name, job_type, n_sums, add_terms)                                         \
  __global__ void loop_##name(const __grid_constant__ job_type job, ice_local count, int grain,    \
                              ice_exact_sum *totals) {                                             \
    ice_take_turn();                                                                               \
    sum_in_grains<n_sums>([&](ice_local i, double *sums) { add_terms; }, count, grain, totals);    \
  }

ICE_LOOPS(ICE_DEFINE_KERNEL)
ICE_SUMMED_LOOPS(ICE_DEFINE_SUMMED_LOOP)
ICE_TALLIED_LOOPS(ICE_DEFINE_TALLIED_LOOP)

} // namespace

void ice_cuda_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
  constexpr int64_t MOST_SUMMING_BLOCKS = 2048; /* each ends in atomics on the same few words */
  const int64_t summing_blocks = ice_min((count + grain - 1) / grain, MOST_SUMMING_BLOCKS);
  switch (loop) {
#define LAUNCH_SUMS(name, job_type, ...)                                                           \
  case ICE_LOOP_##name:                                                                            \
    return ice_launch(queue, loop_##name, summing_blocks, THREADS, 0, *(const job_type *)job,      \
                      count, grain, queue->sums);
    ICE_LOOPS(ICE_LAUNCH_KERNEL)
    ICE_SUMMED_LOOPS(LAUNCH_SUMS)
    ICE_TALLIED_LOOPS(LAUNCH_SUMS)
  default: return ice_cuda_each_of_setup(queue, loop, job, count);
  }
}
