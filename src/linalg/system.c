#include "linalg/system.h"

#include "base/memory.h"

void *ice_system_array(const ice_system *system, int64_t count, size_t size) {
  return system->backend->allocate(system->queue, ICE_WORKING_MEMORY, count, size);
}

void *ice_system_unset_array(const ice_system *system, int64_t count, size_t size) {
  return system->backend->allocate(system->queue, ICE_UNSET_MEMORY, count, size);
}

void *ice_system_mailbox(const ice_system *system, size_t size) {
  return system->backend->allocate(system->queue, ICE_STAGING_MEMORY, 1, size);
}

void ice_system_wait(const ice_system *system) {
  system->backend->mark(system->queue);
  system->backend->wait_for_mark(system->queue);
}

void *ice_system_allocate(const ice_system *system, size_t size) {
  return ice_system_array(system, system->domain->n_nodes, size);
}

void ice_system_release(const ice_system *system, const void *memory) {
  if (memory) system->backend->release(system->queue, (void *)memory);
}

void ice_system_copy(const ice_system *system, void *to, const void *from, size_t bytes) {
  system->backend->copy(system->queue, to, from, bytes);
}

void *ice_system_cleared(const ice_system *system, void *array, int64_t count, size_t size) {
  ice_system_release(system, array);
  return ice_system_array(system, count, size);
}

void *ice_system_upload(const ice_system *system, const void *items, int64_t count, size_t size) {
  void *copy = ice_system_array(system, count, size);
  ice_system_copy(system, copy, items, count * size);
  return copy;
}

void *ice_system_download(const ice_system *system, const void *items, int64_t count, size_t size) {
  void *copy = ice_alloc(count, size);
  ice_system_copy(system, copy, items, count * size);
  return copy;
}

const void *ice_system_borrow(const ice_system *system, const void *items, int64_t count,
                              size_t size) {
  return system->backend->is_gpu ? ice_system_upload(system, items, count, size) : items;
}

void ice_system_give_back(const ice_system *system, const void *borrowed) {
  if (system->backend->is_gpu) ice_system_release(system, borrowed);
}

double ice_system_peak_bytes(const ice_system *system) {
  return system->queue && system->backend->is_gpu ? system->backend->peak_bytes(system->queue) : 0;
}

/* Only the first `count` sums travel. */
static ice_status finish(const ice_system *system, double *sums, int count, ice_error *err) {
  struct {
    int64_t failures; /* travels with the sums, which spares a second reduction */
    ice_exact_sum sums[ICE_SUMS];
  } all = {0};
  all.failures = system->backend->finish(system->queue, all.sums, err) != ICE_OK;
  ice_comm_sum(system->comm, (int64_t *)&all, 1 + count * (int64_t)ICE_SUM_WORDS);
  for (int s = 0; s < count; s++) sums[s] = ice_exact_sum_value(&all.sums[s]);
  return all.failures ? ice_agree(system->comm, err) : ICE_OK;
}

ice_status ice_system_finish(const ice_system *system, double sums[ICE_SUMS], ice_error *err) {
  return finish(system, sums, sums ? ICE_SUMS : 0, err);
}

void ice_system_total(const ice_system *system, double *to, int count) {
  if (system->comm->size == 1) {
    system->backend->total(system->queue, to, count);
    return;
  }
  double sums[ICE_SUMS];
  finish(system, sums, count, &(ice_error){0}); /* a fault stays until it is next asked for */
  ice_system_copy(system, to, sums, count * sizeof *to);
}

double ice_system_sum(const ice_system *system, ice_error *err) {
  double sum = 0;
  return finish(system, &sum, 1, err) ? NAN : sum;
}
