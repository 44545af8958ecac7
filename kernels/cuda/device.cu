/* Picking a GPU, and its memory. */
#include "cuda/operator.cuh"

#include <stdio.h>

bool ice_cuda_ok(cudaError_t result, const char *doing, ice_error *err) {
  if (result != cudaSuccess)
    ice_fail(err, ICE_SYSTEM_FAULT, "the GPU failed: %s, in %s", cudaGetErrorString(result), doing);
  return result == cudaSuccess;
}

static __global__ void do_nothing() {}

ice_status ice_cuda_open(const ice_comm *comm, ice_device *device, ice_error *err) {
  int count = 0, driver = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return ice_fail(err, ICE_SYSTEM_FAULT, "no GPU was found: there is no NVIDIA driver");
  if (counted != cudaSuccess)
    return ice_fail(err, ICE_SYSTEM_FAULT, "no GPU was found: %s", cudaGetErrorString(counted));

  /* CUDA numbers only the GPUs that CUDA_VISIBLE_DEVICES leaves it. */
  const int number = comm->node_rank % count;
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

/* Coarse levels take and give back hundreds of arrays. A pool does that without stopping the GPU.
 * Some virtual GPUs have no pools. */
void ice_cuda_open_pool(ice_operator *op) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  uint64_t keep = UINT64_MAX;
  ICE_CUDA(op, cudaGetDevice(&properties.location.id));
  int has_pools = 0;
  ICE_CUDA(op, cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported,
                                      properties.location.id));
  if (!has_pools) return;
  ICE_CUDA(op, cudaMemPoolCreate(&op->pool, &properties));
  ICE_CUDA(op, cudaMemPoolSetAttribute(op->pool, cudaMemPoolAttrReleaseThreshold, &keep));
}

/* A pool reserves more than it hands out. */
double ice_cuda_peak_bytes(const ice_operator *op) {
  uint64_t reserved = 0;
  if (op->pool) (void)cudaMemPoolGetAttribute(op->pool, cudaMemPoolAttrReservedMemHigh, &reserved);
  return fmax((double)reserved, op->most_bytes_in_use);
}

void *ice_cuda_allocate(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size) {
  if (op->fault.status) return nullptr;
  if (kind == ICE_WORKING_MEMORY && !op->pool) kind = ICE_EXPORTED_MEMORY;
  const size_t bytes = (size_t)ice_max(count, 1) * size;
  void *memory = nullptr;
  const cudaError_t result = kind == ICE_WORKING_MEMORY
                                 ? cudaMallocFromPoolAsync(&memory, bytes, op->pool, op->stream)
                             : kind == ICE_EXPORTED_MEMORY ? cudaMalloc(&memory, bytes)
                                                           : cudaMallocHost(&memory, bytes);
  if (result == cudaErrorMemoryAllocation) {
    op->ran_out = cudaGetLastError() == result; /* which also clears it */
    ice_fail(&op->fault, ICE_SYSTEM_FAULT,
             "the GPU ran out of memory: %s more were wanted, on top of %s; use more GPUs, "
             "solver.method pt, or a smaller mesh.refine",
             ice_bytes((double)bytes).text, ice_bytes(op->bytes_in_use).text);
  }
  if (!ice_cuda_ok(result, "allocating memory", &op->fault)) return nullptr;
  if (kind == ICE_STAGING_MEMORY)
    memset(memory, 0, bytes);
  else
    ICE_CUDA(op, cudaMemsetAsync(memory, 0, bytes, op->stream));
  op->allocations =
      (ice_allocation *)ice_resize(op->allocations, op->n_allocations + 1, sizeof *op->allocations);
  op->allocations[op->n_allocations++] = {memory, bytes, kind};
  if (kind != ICE_STAGING_MEMORY) op->bytes_in_use += (double)bytes;
  op->most_bytes_in_use = fmax(op->most_bytes_in_use, op->bytes_in_use);
  return memory;
}

void ice_cuda_release(ice_operator *op, void *memory) {
  for (ice_allocation *a = op->allocations; a < op->allocations + op->n_allocations; a++) {
    if (a->memory != memory) continue;
    if (a->kind != ICE_WORKING_MEMORY) /* a queued copy may still read it */
      ice_cuda_ok(cudaStreamSynchronize(op->stream), "freeing memory", &op->fault);
    ice_cuda_ok(a->kind == ICE_WORKING_MEMORY    ? cudaFreeAsync(memory, op->stream)
                : a->kind == ICE_EXPORTED_MEMORY ? cudaFree(memory)
                                                 : cudaFreeHost(memory),
                "freeing memory", &op->fault);
    if (a->kind != ICE_STAGING_MEMORY) op->bytes_in_use -= (double)a->bytes;
    *a = op->allocations[--op->n_allocations];
    return;
  }
}

static void queue_copy(ice_operator *op, void *to, const void *from, size_t bytes) {
  ICE_CUDA(op, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, op->stream));
}

static bool is_pageable(ice_operator *op, const void *memory) {
  cudaPointerAttributes attributes = {};
  ICE_CUDA(op, cudaPointerGetAttributes(&attributes, memory));
  return !op->fault.status && attributes.type == cudaMemoryTypeUnregistered;
}

/* The driver moves ordinary host memory with one thread, at a fifth of the speed of the link. Here
 * all threads fill or empty one half of a staging buffer while the other half travels. */
constexpr int64_t PIECE = 32 << 20; /* [bytes] */

static char *staging_for(const ice_operator *op, int64_t at) {
  return op->staging + at % (2 * PIECE);
}

static void upload_in_pieces(ice_operator *op, char *to, const char *from, int64_t bytes) {
  for (int64_t at = 0; at < bytes && !op->fault.status; at += PIECE) {
    ice_copy_in_parallel(staging_for(op, at), from + at, ice_min(PIECE, bytes - at));
    ICE_CUDA(op, cudaStreamSynchronize(op->stream));
    queue_copy(op, to + at, staging_for(op, at), ice_min(PIECE, bytes - at));
  }
  ICE_CUDA(op, cudaStreamSynchronize(op->stream));
}

static void download_in_pieces(ice_operator *op, char *to, const char *from, int64_t bytes) {
  queue_copy(op, op->staging, from, PIECE);
  for (int64_t at = 0, next = PIECE; at < bytes && !op->fault.status; at = next, next += PIECE) {
    ICE_CUDA(op, cudaStreamSynchronize(op->stream));
    if (next < bytes)
      queue_copy(op, staging_for(op, next), from + next, ice_min(PIECE, bytes - next));
    ice_copy_in_parallel(to + at, staging_for(op, at), ice_min(PIECE, bytes - at));
  }
}

void ice_cuda_copy(ice_operator *op, void *to, const void *from, size_t bytes) {
  if (bytes == 0) return;
  const bool up = is_pageable(op, from), down = is_pageable(op, to);
  if (!up && !down) return queue_copy(op, to, from, bytes);
  if (bytes < 2 * PIECE) {
    /* CUDA says only that such a copy might wait, and the caller reads or frees its side next. */
    queue_copy(op, to, from, bytes);
    ICE_CUDA(op, cudaStreamSynchronize(op->stream));
    return;
  }
  if (!op->staging) op->staging = (char *)ice_cuda_allocate(op, ICE_STAGING_MEMORY, 2, PIECE);
  (up ? upload_in_pieces : download_in_pieces)(op, (char *)to, (const char *)from, (int64_t)bytes);
}
