/* A builder is a system without an operator, on a GPU or on the host. It runs the loops of set-up.
 * What must pass between ranks goes through the host. */
#ifndef ICE_PARTITION_BUILDER_H
#define ICE_PARTITION_BUILDER_H

#include "base/memory.h"
#include "linalg/operator.h"

/* It needs no freeing. A GPU's comes from ice_system_open(). */
static inline ice_system ice_builder_on_host(const ice_comm *comm) {
  return (ice_system){.comm = comm, .backend = &ice_backend_host};
}

/* With fewer vertices on each rank, the host is done before a GPU has loaded its kernels. */
static inline bool ice_builder_wants_gpu(const ice_backend *backend, double nodes_per_rank) {
  return backend->is_gpu && nodes_per_rank >= 200000;
}

/* This comes before arrays that are to last. In the space that scratch has left, they would split
 * a GPU's pool into pieces that are too small for the solver's arrays. */
static inline void ice_builder_trim(const ice_system *builder) {
  if (builder->backend->trim) builder->backend->trim(builder->queue);
}

/* The host's view of a builder's array: the array itself, or a new copy of a GPU's. */
static inline void *ice_builder_show(const ice_system *builder, void *items, int64_t count,
                                     size_t size) {
  return builder->backend->is_gpu ? ice_system_download(builder, items, count, size) : items;
}

/* These two take an array over, and move it from the builder to the host, or back. */
static inline void *ice_builder_fetch(const ice_system *builder, void *items, int64_t count,
                                      size_t size) {
  void *on_host = ice_builder_show(builder, items, count, size);
  ice_system_give_back(builder, items);
  return on_host;
}

static inline void *ice_builder_send(const ice_system *builder, void *items, int64_t count,
                                     size_t size) {
  if (!builder->backend->is_gpu) return items;
  void *copy = ice_system_upload(builder, items, count, size);
  free(items);
  return copy;
}

/* A loop finds the first of `count` items that is at fault by raising this number to how far each
 * is from the end. Ending the search gives that item, or else `count`. */
static inline int64_t *ice_builder_begin_search(const ice_system *builder) {
  return ice_system_array(builder, 1, sizeof(int64_t));
}

static inline ice_local ice_builder_end_search(const ice_system *builder, int64_t *from_end,
                                               ice_local count) {
  int64_t *found = ice_builder_fetch(builder, from_end, 1, sizeof *found);
  const ice_local first = count - (ice_local)*found;
  free(found);
  return first;
}

#endif
