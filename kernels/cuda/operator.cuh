/* What the files of the cuda back end share. */
#ifndef ICE_CUDA_OPERATOR_CUH
#define ICE_CUDA_OPERATOR_CUH

#include <cuda_runtime.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

extern "C" {
#include "backend/tiled.h"
#include "base/memory.h"
#include "base/text.h"
}

struct ice_allocation {
  void *memory;
  size_t bytes;
  ice_memory_kind kind;
};

struct ice_operator {
  ice_error fault; /* the first; nothing runs after it */
  bool ran_out;    /* whether that is only a want of memory */
  cudaStream_t stream;
  cudaEvent_t mark;
  bool is_capturing; /* whether the stream's work goes into a recording */
  cudaGraphExec_t recording;
  size_t n_recorded;                      /* kernels in it */
  cudaMemPool_t pool;                     /* null on a GPU that has none */
  double bytes_in_use, most_bytes_in_use; /* of the GPU's own memory */
  ice_allocation *allocations;
  int n_allocations;
  char *staging; /* for large copies, once there has been one */
  double bytes_per_sweep;

  ice_tiled tiled; /* its pointers are the GPU's */
  ice_laws laws;
  ice_exact_sum *sums, *finished_sums; /* the second in staging memory */
};

/* Records a CUDA call's failure, and returns whether all is well. */
bool ice_cuda_ok(cudaError_t result, const char *doing, ice_error *err);

/* Makes a CUDA call, unless the operator has failed already, and checks it. */
#define ICE_CUDA(op, call) (void)((op)->fault.status || ice_cuda_ok((call), #call, &(op)->fault))

/* Launches a kernel on the operator's stream, and checks that. */
template <typename... Parameters, typename... Arguments>
void ice_launch(ice_operator *op, void (*kernel)(Parameters...), int64_t blocks, int threads,
                size_t shared_bytes, Arguments... arguments) {
  if (op->fault.status || blocks == 0) return;
  kernel<<<(unsigned)blocks, threads, shared_bytes, op->stream>>>(arguments...);
  ice_cuda_ok(cudaGetLastError(), "launching a kernel", &op->fault);
}

/* device.cu: the entries of ice_backend that know nothing of ice. */
ice_status ice_cuda_open(const ice_comm *comm, ice_device *device, ice_error *err);
void ice_cuda_open_pool(ice_operator *op);
double ice_cuda_peak_bytes(const ice_operator *op);
void *ice_cuda_allocate(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size);
void ice_cuda_release(ice_operator *op, void *memory);
void ice_cuda_copy(ice_operator *op, void *to, const void *from, size_t bytes);

template <typename T> T *ice_cuda_upload(ice_operator *op, const T *values, int64_t count) {
  T *copy = (T *)ice_cuda_allocate(op, ICE_WORKING_MEMORY, count, sizeof(T));
  ice_cuda_copy(op, copy, values, count * sizeof(T));
  return copy;
}

/* sweep.cu */
int64_t ice_cuda_shared_bytes(ice_tile_extent largest);
void ice_cuda_sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
void ice_cuda_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values);

/* jacobian.cu */
int64_t ice_cuda_jacobian_bytes(ice_tile_extent largest);
void ice_cuda_list_triangles(ice_operator *op, ice_local *triangles);
void ice_cuda_index_tiles(ice_operator *op, const ice_sparse *matrix);
void ice_cuda_assemble(ice_operator *op, const ice_jacobian *job);
void ice_cuda_pass_tiles(ice_operator *op, ice_tile_set tiles, const ice_pass *pass);

/* algebra.cu */
extern const ice_algebra ice_cuda_algebra;

#endif
