/* The entries of ice_backend that are the same for all back ends that work in host memory. */
#ifndef ICE_BACKEND_HOST_H
#define ICE_BACKEND_HOST_H

#include "backend/backend.h"

/* Their operators begin with this. */
typedef struct {
  const ice_equations *equations;
  ice_exact_sum sums[ICE_SUMS];
} ice_host_operator;

void *ice_host_allocate(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size);
void ice_host_release(ice_operator *op, void *memory);
void ice_host_copy(ice_operator *op, void *to, const void *from, size_t bytes);
ice_status ice_host_finish(ice_operator *op, ice_exact_sum sums[ICE_SUMS], ice_error *err);
void ice_host_pack(ice_operator *op, const ice_vec2 *velocity, ice_vec2 *packed);
void ice_host_wait_for_pack(ice_operator *op);

#define ICE_HOST_ENTRIES                                                                           \
  .allocate = ice_host_allocate, .release = ice_host_release, .copy = ice_host_copy,               \
  .finish = ice_host_finish, .pack = ice_host_pack, .wait_for_pack = ice_host_wait_for_pack

#endif
