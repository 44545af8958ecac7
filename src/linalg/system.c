#include "linalg/system.h"

#include "base/memory.h"
#include "linalg/halo.h"

void ice_system_create(ice_system *system, const ice_backend *backend, const ice_domain *domain,
                       const ice_tile_plan *plan, const ice_sheet *sheet, bool direct) {
  *system = (ice_system){.comm = domain->mesh->comm,
                         .backend = backend,
                         .queue = backend->create_queue(),
                         .domain = domain,
                         .plan = plan,
                         .sheet = sheet,
                         .n_elements = plan->size ? plan->n_elements : domain->n_faces,
                         .grain = plan->size ? plan->size : domain->grain,
                         .direct = direct};
  system->halo = ice_halo_answering(system, &domain->halo, domain->shared, domain->n_owned);
}

void ice_system_free(ice_system *system) {
  if (!system->queue) return;
  ice_halo_free(system, &system->halo);
  ice_halo_free_messages(system);
  if (system->op) system->backend->destroy(system->op);
  system->backend->destroy_queue(system->queue);
  *system = (ice_system){0};
}

void ice_system_prepare(ice_system *system) {
  if (!system->op)
    system->op =
        system->backend->create(system->queue, system->domain, system->plan, system->sheet);
  system->backend->prepare(system->op);
}

void *ice_system_array(const ice_system *system, int64_t count, size_t size) {
  return system->backend->allocate(system->queue, ICE_WORKING_MEMORY, count, size);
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

ice_status ice_system_finish(const ice_system *system, double sums[ICE_SUMS], ice_error *err) {
  struct {
    ice_exact_sum sums[ICE_SUMS];
    int64_t failures; /* travels with the sums, which spares a second reduction */
  } all = {0};
  all.failures = system->backend->finish(system->queue, all.sums, err) != ICE_OK;
  ice_comm_sum(system->comm, (int64_t *)&all, sizeof all / sizeof(int64_t));
  for (int s = 0; s < ICE_SUMS && sums; s++) sums[s] = ice_exact_sum_value(&all.sums[s]);
  return all.failures ? ice_agree(system->comm, err) : ICE_OK;
}

double ice_system_sum(const ice_system *system, ice_error *err) {
  double sums[ICE_SUMS];
  return ice_system_finish(system, sums, err) ? NAN : sums[0];
}

/* Only border tiles own vertices that other ranks need, so those travel while the rest are swept.
 */
void ice_system_sweep(ice_system *system, const ice_sweep *sweep) {
  const bool moves = !sweep->measure || sweep->step;
  system->backend->sweep(system->op, ICE_BORDER_TILES, sweep);
  if (moves) ice_halo_begin(system, &system->halo, sweep->next, sizeof *sweep->next);
  system->backend->sweep(system->op, ICE_INTERIOR_TILES, sweep);
  if (moves) ice_halo_end(system, &system->halo, sweep->next, sizeof *sweep->next);
}

ice_status ice_system_residual(ice_system *system, const ice_vec2 *velocity, double *norm,
                               ice_vec2 *residual, ice_error *err) {
  const ice_sweep sweep = {
      .velocity = velocity,
      .measure = true,
      .residual = residual ? ice_system_allocate(system, sizeof *residual) : NULL,
  };
  ice_system_sweep(system, &sweep);
  if (residual)
    ice_system_copy(system, residual, sweep.residual, system->domain->n_owned * sizeof *residual);
  double sums[ICE_SUMS];
  ice_system_finish(system, sums, err);
  *norm = sqrt(sums[ICE_SUM_RESIDUAL]);
  ice_system_release(system, sweep.residual);
  return err->status;
}
