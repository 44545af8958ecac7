#include "backend/host.h"

#include "base/memory.h"

ice_queue *ice_host_create_queue(void) { return ice_alloc(1, sizeof(ice_queue)); }

void ice_host_destroy_queue(ice_queue *queue) { free(queue); }

void *ice_host_allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size) {
  (void)queue;
  return kind == ICE_UNSET_MEMORY ? ice_resize(NULL, count, size) : ice_alloc(count, size);
}

void ice_host_release(ice_queue *queue, void *memory) {
  (void)queue;
  free(memory);
}

void ice_host_copy(ice_queue *queue, void *to, const void *from, size_t bytes) {
  (void)queue;
  ice_copy_in_parallel(to, from, bytes);
}

ice_local ice_host_prefix_sum(ice_queue *queue, ice_local *values, ice_local count) {
  (void)queue;
  return ice_prefix_sum(values, count);
}

ice_status ice_host_finish(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  memcpy(sums, queue->sums, sizeof queue->sums);
  memset(queue->sums, 0, sizeof queue->sums);
  return err->status;
}

void ice_host_total(ice_queue *queue, double *to, int count) {
  for (int s = 0; s < count; s++) to[s] = ice_exact_sum_value(&queue->sums[s]);
  memset(queue->sums, 0, count * sizeof *queue->sums);
}

void ice_host_add_sums(ice_queue *queue, const double *sums, int count) {
  for (int s = 0; s < count; s++) {
    const ice_sum_term term = ice_exact_sum_split(sums[s]);
    for (int i = 0; i < 3 && sums[s] != 0; i++)
      __atomic_fetch_add(&queue->sums[s].word[term.first + i], term.digit[i], __ATOMIC_RELAXED);
  }
}

void ice_host_do_nothing(ice_queue *queue) { (void)queue; }

void ice_host_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values) {
  const ice_host_operator *host = (const ice_host_operator *)op;
#pragma omp parallel for
  for (ice_local f = 0; f < host->domain->n_faces; f++) {
    const ice_element element = ice_domain_element(host->domain, f);
    values[f] = ice_face_value(&host->sheet->glacier, quantity, element,
                               ice_element_vectors(host->domain->position, element),
                               ice_element_vectors(velocity, element));
  }
}
