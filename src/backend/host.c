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

ice_local *ice_host_order(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits) {
  (void)queue;
  ice_keyed *items = ice_alloc(count, sizeof *items);
#pragma omp parallel for
  for (ice_local i = 0; i < count; i++) items[i] = (ice_keyed){keys[i], i};
  free(keys);
  ice_sort_keyed(items, count, key_bits);
  ice_local *order = ice_alloc(count, sizeof *order);
#pragma omp parallel for
  for (ice_local i = 0; i < count; i++) order[i] = (ice_local)items[i].value;
  free(items);
  return order;
}

ice_groups ice_host_group(ice_queue *queue, const ice_local *group_of, ice_local count,
                          ice_local n_groups) {
  (void)queue;
  return ice_groups_make(group_of, count, n_groups);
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

static ice_status finish_without_sums(ice_queue *queue, ice_exact_sum sums[ICE_SUMS],
                                      ice_error *err) {
  (void)queue, (void)sums;
  return err->status;
}

const ice_backend ice_backend_host = {.name = "host",
                                      .allocate = ice_host_allocate,
                                      .release = ice_host_release,
                                      .copy = ice_host_copy,
                                      .each = ice_host_each,
                                      .prefix_sum = ice_host_prefix_sum,
                                      .order = ice_host_order,
                                      .group = ice_host_group,
                                      .finish = finish_without_sums};
