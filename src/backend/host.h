/* The entries of ice_backend that are the same for all back ends that work in host memory. */
#ifndef ICE_BACKEND_HOST_H
#define ICE_BACKEND_HOST_H

#include "backend/backend.h"

enum { ICE_WORTH_THREADS = 2048 }; /* rows, or other items of a loop */

struct ice_queue {
  ice_exact_sum sums[ICE_SUMS];
};

/* Their operators begin with this. */
typedef struct {
  ice_queue *queue;
  const ice_domain *domain;
  const ice_sheet *sheet;
} ice_host_operator;

ice_queue *ice_host_create_queue(void);
void ice_host_destroy_queue(ice_queue *queue);
void *ice_host_allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size);
void ice_host_release(ice_queue *queue, void *memory);
void ice_host_copy(ice_queue *queue, void *to, const void *from, size_t bytes);
ice_status ice_host_finish(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err);
void ice_host_total(ice_queue *queue, double *to, int count);
void ice_host_do_nothing(ice_queue *queue);

/* Any thread may add a tile's sums at any time. */
void ice_host_add_sums(ice_queue *queue, const double *sums, int count);

/* Without tiles if the plan is NULL. */
void ice_host_gather(const ice_host_operator *host, const ice_tile_plan *plan, ice_tile_loop loop,
                     const void *job, const int32_t *only);

void ice_host_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain);
ice_local ice_host_prefix_sum(ice_queue *queue, ice_local *values, ice_local count);
ice_local *ice_host_order(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits);
ice_groups ice_host_group(ice_queue *queue, const ice_local *group_of, ice_local count,
                          ice_local n_groups);
void ice_host_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values);

#define ICE_HOST_ENTRIES                                                                           \
  .create_queue = ice_host_create_queue, .destroy_queue = ice_host_destroy_queue,                  \
  .allocate = ice_host_allocate, .release = ice_host_release, .copy = ice_host_copy,               \
  .finish = ice_host_finish, .total = ice_host_total, .recover = ice_host_do_nothing,              \
  .mark = ice_host_do_nothing, .wait_for_mark = ice_host_do_nothing, .each = ice_host_each,        \
  .prefix_sum = ice_host_prefix_sum, .order = ice_host_order, .group = ice_host_group,             \
  .report = ice_host_report

#endif
