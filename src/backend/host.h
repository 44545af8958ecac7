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
void ice_host_do_nothing(ice_operator *op);

#define ICE_HOST_ENTRIES                                                                           \
  .allocate = ice_host_allocate, .release = ice_host_release, .copy = ice_host_copy,               \
  .finish = ice_host_finish, .recover = ice_host_do_nothing, .mark = ice_host_do_nothing,          \
  .wait_for_mark = ice_host_do_nothing

ice_view ice_host_view(const ice_operator *op);
void ice_host_list_triangles(ice_operator *op, ice_local *triangles);
void ice_host_each(ice_operator *op, ice_loop loop, const void *job, ice_local count);
ice_local ice_host_running_sum(ice_operator *op, ice_local *values, ice_local count);
void ice_host_pass(ice_operator *op, ice_tile_set tiles, const ice_pass *pass);
void ice_host_multiply(ice_operator *op, const ice_product *product);

#define ICE_HOST_ALGEBRA                                                                           \
  .view = ice_host_view, .list_triangles = ice_host_list_triangles, .each = ice_host_each,         \
  .running_sum = ice_host_running_sum, .pass = ice_host_pass, .multiply = ice_host_multiply

#endif
