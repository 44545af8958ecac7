/* What the files of the cuda back end share. */
#ifndef ICE_CUDA_OPERATOR_CUH
#define ICE_CUDA_OPERATOR_CUH

#include <cuda_runtime.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

extern "C" {
#include "backend/algebra.h"
#include "backend/tiled.h"
#include "base/memory.h"
#include "base/text.h"
}

struct ice_allocation {
  void *memory;
  size_t bytes;
  ice_memory_kind kind;
};

struct ice_queue {
  ice_error fault; /* the first; nothing runs after it */
  bool ran_out;    /* whether that is only a want of memory */
  cudaStream_t stream;
  cudaEvent_t mark;
  bool overlaps;                          /* see ice_take_turn() */
  struct ice_recordings *recordings;      /* see graphs.cu */
  cudaMemPool_t pool;                     /* null on a GPU that has none */
  double bytes_in_use, most_bytes_in_use; /* of the GPU's own memory */
  ice_allocation *allocations;
  int n_allocations;
  char *staging;                       /* for large copies, once there has been one */
  int64_t shared_bytes;                /* the most that a block may have */
  ice_exact_sum *sums, *finished_sums; /* the second in staging memory */
};

struct ice_operator {
  ice_queue *queue;
  const ice_sheet *sheet;
  ice_tiled tiled; /* its pointers are the GPU's */
  ice_laws laws;
};

/* Records a CUDA call's failure, and returns whether all is well. */
bool ice_cuda_ok(cudaError_t result, const char *doing, ice_error *err);

/* Makes a CUDA call, unless the queue has failed already, and checks it. */
#define ICE_CUDA(queue, call)                                                                      \
  (void)((queue)->fault.status || ice_cuda_ok((call), #call, &(queue)->fault))

/* From Hopper on, a kernel is launched while the one before it still runs (programmatic dependent
 * launch). Graphs can record that since CUDA 12.3. */
#if CUDART_VERSION >= 12030
#define ICE_LEAST_ARCHITECTURE_TO_OVERLAP 90
#else
#define ICE_LEAST_ARCHITECTURE_TO_OVERLAP 9999
#endif

/* So every kernel must begin with this. It waits for the one before, and lets the next line up. No
 * pointer may be __restrict__, or a load could be moved ahead of it. */
__device__ inline void ice_take_turn() {
#if __CUDA_ARCH__ >= 10 * ICE_LEAST_ARCHITECTURE_TO_OVERLAP
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Launches a kernel on the queue's stream, and checks that. */
template <typename... Parameters, typename... Arguments>
void ice_launch(ice_queue *queue, void (*kernel)(Parameters...), int64_t blocks, int threads,
                size_t shared_bytes, Arguments... arguments) {
  if (queue->fault.status || blocks == 0) return;
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t shape = {(unsigned)blocks, (unsigned)threads, shared_bytes,
                                    queue->stream,    &overlap,          queue->overlaps};
  ice_cuda_ok(cudaLaunchKernelEx(&shape, kernel, arguments...), "launching a kernel",
              &queue->fault);
}

/* memory.cu */
void ice_cuda_open_pool(ice_queue *queue, int device);
void ice_cuda_trim(ice_queue *queue);
double ice_cuda_peak_bytes(const ice_queue *queue);
void *ice_cuda_allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size);
void ice_cuda_release(ice_queue *queue, void *memory);
void ice_cuda_copy(ice_queue *queue, void *to, const void *from, size_t bytes);
void ice_cuda_drop_staging(ice_queue *queue); /* once its work is done */

/* sweep.cu */
int64_t ice_cuda_shared_bytes(ice_tile_extent largest);
void ice_cuda_sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
void ice_cuda_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values);

/* graphs.cu */
void ice_cuda_drop_recordings(ice_queue *queue);

/* loops.cu */
void ice_cuda_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain);

/* setup.cu */
void ice_cuda_each_of_setup(ice_queue *queue, ice_loop loop, const void *job, ice_local count);
ice_local *ice_cuda_order(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits);
ice_groups ice_cuda_group(ice_queue *queue, const ice_local *group_of, ice_local count,
                          ice_local n_groups);

/* gather.cu */
int64_t ice_cuda_gather_bytes(ice_tile_extent largest);
void ice_cuda_gather(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only);

/* algebra.cu */
ice_local ice_cuda_prefix_sum(ice_queue *queue, ice_local *values, ice_local count);
extern const ice_algebra ice_cuda_algebra;

#endif
