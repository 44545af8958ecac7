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

using ice_sweep_kernel = void (*)(ice_tiled, ice_laws, ice_sweep, ice_local, ice_local,
                                  ice_exact_sum *);

struct ice_sweep_launch {
  ice_sweep_kernel kernel;
  int blocks; /* that the GPU holds at once */
};

struct ice_operator {
  ice_error fault; /* the first; nothing runs after it */
  cudaStream_t stream;
  cudaEvent_t packed;
  ice_allocation *allocations;
  int n_allocations;
  double bytes_in_use;
  ice_usage usage;

  ice_tiled tiled; /* its pointers are the GPU's */
  ice_laws laws;
  ice_sweep_launch launch[2]; /* without and with measuring */
  ice_exact_sum *sums;
  ice_local *shared;
  int64_t n_shared;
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
void ice_cuda_choose_sweep(ice_operator *op);
void ice_cuda_sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
void ice_cuda_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values);

#endif
