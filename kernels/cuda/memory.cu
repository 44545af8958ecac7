/* The memory of a GPU. */
#include "cuda/operator.cuh"

bool ice_cuda_ok(cudaError_t result, const char *doing, ice_error *err) {
  if (result != cudaSuccess)
    ice_fail(err, ICE_SYSTEM_FAULT, "the GPU failed: %s, in %s", cudaGetErrorString(result), doing);
  return result == cudaSuccess;
}

/* Coarse levels take and give back hundreds of arrays. A pool does that without stopping the GPU.
 * Some virtual GPUs have no pools. */
void ice_cuda_open_pool(ice_queue *queue, int device) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  uint64_t keep = UINT64_MAX;
  properties.location.id = device;
  int has_pools = 0;
  ICE_CUDA(queue, cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device));
  if (!has_pools) return;
  ICE_CUDA(queue, cudaMemPoolCreate(&queue->pool, &properties));
  ICE_CUDA(queue, cudaMemPoolSetAttribute(queue->pool, cudaMemPoolAttrReleaseThreshold, &keep));
}

void ice_cuda_trim(ice_queue *queue) {
  if (!queue->pool) return;
  ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
  ICE_CUDA(queue, cudaMemPoolTrimTo(queue->pool, 0));
}

/* A pool reserves more than it hands out. */
double ice_cuda_peak_bytes(const ice_queue *queue) {
  uint64_t reserved = 0;
  if (queue->pool)
    (void)cudaMemPoolGetAttribute(queue->pool, cudaMemPoolAttrReservedMemHigh, &reserved);
  return fmax((double)reserved, queue->most_bytes_in_use);
}

void *ice_cuda_allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size) {
  if (queue->fault.status) return nullptr;
  const bool is_zeroed = kind != ICE_UNSET_MEMORY;
  if (!is_zeroed) kind = ICE_WORKING_MEMORY;
  if (kind == ICE_WORKING_MEMORY && !queue->pool) kind = ICE_EXPORTED_MEMORY;
  const size_t bytes = (size_t)ice_max(count, 1) * size;
  void *memory = nullptr;
  const cudaError_t result =
      kind == ICE_WORKING_MEMORY
          ? cudaMallocFromPoolAsync(&memory, bytes, queue->pool, queue->stream)
      : kind == ICE_EXPORTED_MEMORY ? cudaMalloc(&memory, bytes)
                                    : cudaMallocHost(&memory, bytes);
  if (result == cudaErrorMemoryAllocation) {
    queue->ran_out = cudaGetLastError() == result; /* which also clears it */
    ice_fail(&queue->fault, ICE_SYSTEM_FAULT,
             "the GPU ran out of memory: %s more were wanted, on top of %s; use more GPUs, "
             "solver.method pt, or a smaller mesh.refine",
             ice_bytes((double)bytes).text, ice_bytes(queue->bytes_in_use).text);
  }
  if (!ice_cuda_ok(result, "allocating memory", &queue->fault)) return nullptr;
  if (kind == ICE_STAGING_MEMORY)
    memset(memory, 0, bytes);
  else if (is_zeroed)
    ICE_CUDA(queue, cudaMemsetAsync(memory, 0, bytes, queue->stream));
  queue->allocations = (ice_allocation *)ice_resize(queue->allocations, queue->n_allocations + 1,
                                                    sizeof *queue->allocations);
  queue->allocations[queue->n_allocations++] = {memory, bytes, kind};
  if (kind != ICE_STAGING_MEMORY) queue->bytes_in_use += (double)bytes;
  queue->most_bytes_in_use = fmax(queue->most_bytes_in_use, queue->bytes_in_use);
  return memory;
}

void ice_cuda_release(ice_queue *queue, void *memory) {
  for (ice_allocation *a = queue->allocations; a < queue->allocations + queue->n_allocations; a++) {
    if (a->memory != memory) continue;
    if (a->kind != ICE_WORKING_MEMORY) /* a queued copy may still read it */
      ice_cuda_ok(cudaStreamSynchronize(queue->stream), "freeing memory", &queue->fault);
    ice_cuda_ok(a->kind == ICE_WORKING_MEMORY    ? cudaFreeAsync(memory, queue->stream)
                : a->kind == ICE_EXPORTED_MEMORY ? cudaFree(memory)
                                                 : cudaFreeHost(memory),
                "freeing memory", &queue->fault);
    if (a->kind != ICE_STAGING_MEMORY) queue->bytes_in_use -= (double)a->bytes;
    *a = queue->allocations[--queue->n_allocations];
    return;
  }
}

static void queue_copy(ice_queue *queue, void *to, const void *from, size_t bytes) {
  ICE_CUDA(queue, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue->stream));
}

static bool is_pageable(ice_queue *queue, const void *memory) {
  cudaPointerAttributes attributes = {};
  ICE_CUDA(queue, cudaPointerGetAttributes(&attributes, memory));
  return !queue->fault.status && attributes.type == cudaMemoryTypeUnregistered;
}

/* The driver moves ordinary host memory with one thread, at a fifth of the speed of the link. Here
 * all threads fill or empty one half of a staging buffer while the other half travels. */
constexpr int64_t PIECE = 32 << 20; /* [bytes] */

/* Our own memory has huge pages, which are pinned ten times as fast as cudaMallocHost()'s. */
static void pin_staging(ice_queue *queue) {
  char *staging = (char *)ice_alloc(2, PIECE);
  ice_touch_in_parallel(staging, 2 * PIECE);
  ICE_CUDA(queue, cudaHostRegister(staging, 2 * PIECE, cudaHostRegisterDefault));
  if (queue->fault.status)
    free(staging);
  else
    queue->staging = staging;
}

void ice_cuda_drop_staging(ice_queue *queue) {
  if (queue->staging) (void)cudaHostUnregister(queue->staging);
  free(queue->staging);
}

static char *staging_for(const ice_queue *queue, int64_t at) {
  return queue->staging + at % (2 * PIECE);
}

static void upload_in_pieces(ice_queue *queue, char *to, const char *from, int64_t bytes) {
  for (int64_t at = 0; at < bytes && !queue->fault.status; at += PIECE) {
    ice_copy_in_parallel(staging_for(queue, at), from + at, ice_min(PIECE, bytes - at));
    ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
    queue_copy(queue, to + at, staging_for(queue, at), ice_min(PIECE, bytes - at));
  }
  ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
}

static void download_in_pieces(ice_queue *queue, char *to, const char *from, int64_t bytes) {
  queue_copy(queue, queue->staging, from, ice_min(PIECE, bytes));
  for (int64_t at = 0, next = PIECE; at < bytes && !queue->fault.status; at = next, next += PIECE) {
    ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
    if (next < bytes)
      queue_copy(queue, staging_for(queue, next), from + next, ice_min(PIECE, bytes - next));
    if (!queue->fault.status)
      ice_copy_in_parallel(to + at, staging_for(queue, at), ice_min(PIECE, bytes - at));
  }
}

void ice_cuda_copy(ice_queue *queue, void *to, const void *from, size_t bytes) {
  if (bytes == 0) return;
  const bool up = is_pageable(queue, from), down = is_pageable(queue, to);
  if (!up && !down) return queue_copy(queue, to, from, bytes);
  if (bytes < (queue->staging ? PIECE / 32 : PIECE / 8)) {
    /* CUDA says only that such a copy might wait, and the caller reads or frees its side next. */
    queue_copy(queue, to, from, bytes);
    ICE_CUDA(queue, cudaStreamSynchronize(queue->stream));
    return;
  }
  if (!queue->staging) pin_staging(queue);
  if (queue->fault.status) return;
  (up ? upload_in_pieces : download_in_pieces)(queue, (char *)to, (const char *)from,
                                               (int64_t)bytes);
}
