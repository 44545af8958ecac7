/* The kernel of a loop without sums, and the case of a switch that launches it. */
#ifndef ICE_CUDA_LOOP_CUH
#define ICE_CUDA_LOOP_CUH

#include "cuda/tile.cuh"

#define ICE_DEFINE_KERNEL(name, job_type)                                                          \
  __global__ void loop_##name(const __grid_constant__ job_type job, ice_local count) {             \
    ice_take_turn();                                                                               \
    if (thread_index() < count) ice_##name(&job, (ice_local)thread_index());                       \
  }

#define ICE_LAUNCH_KERNEL(name, job_type)                                                          \
  case ICE_LOOP_##name:                                                                            \
    return ice_launch(queue, loop_##name, blocks_for(count), THREADS, 0, *(const job_type *)job,   \
                      count);

#endif
