#include "backend/host.h"

#include "base/memory.h"

void *ice_host_allocate(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size) {
  (void)op, (void)kind;
  return ice_alloc(count, size);
}

void ice_host_release(ice_operator *op, void *memory) {
  (void)op;
  free(memory);
}

void ice_host_copy(ice_operator *op, void *to, const void *from, size_t bytes) {
  (void)op;
  ice_copy_in_parallel(to, from, bytes);
}

ice_status ice_host_finish(ice_operator *op, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  ice_host_operator *host = (ice_host_operator *)op;
  memcpy(sums, host->sums, sizeof host->sums);
  memset(host->sums, 0, sizeof host->sums);
  return err->status;
}

void ice_host_do_nothing(ice_operator *op) { (void)op; }
