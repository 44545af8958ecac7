#include "solver/system.h"

ice_status ice_system_create(ice_system *system, const ice_backend *backend, ice_domain *domain,
                             const ice_equations *equations, const ice_tile_plan *plan, bool direct,
                             ice_error *err) {
  *system = (ice_system){.backend = backend, .domain = domain};
  backend->create(equations, plan, &system->op, err);
  const ice_comm *comm = domain->mesh->comm;
  if (ice_agree(comm, err) || comm->size == 1) return err->status;

  system->packed = backend->allocate(system->op, direct ? ICE_WORKING_MEMORY : ICE_STAGING_MEMORY,
                                     domain->halo.n_received, sizeof(ice_vec2));
  if (!direct)
    system->received =
        backend->allocate(system->op, ICE_STAGING_MEMORY, domain->halo.n_sent, sizeof(ice_vec2));
  return ice_system_finish(system, NULL, err);
}

void ice_system_free(ice_system *system) {
  if (!system->op) return;
  ice_system_release(system, system->packed);
  ice_system_release(system, system->received);
  system->backend->destroy(system->op);
  *system = (ice_system){0};
}

void *ice_system_allocate(const ice_system *system, size_t size) {
  return system->backend->allocate(system->op, ICE_WORKING_MEMORY, system->domain->n_nodes, size);
}

void ice_system_release(const ice_system *system, void *memory) {
  if (memory) system->backend->release(system->op, memory);
}

/* Only border tiles own vertices that other ranks need, so those travel while the rest are swept.
 * A GPU is given the rest before the host turns to MPI; a CPU can do only one thing at a time. */
void ice_system_sweep(ice_system *system, const ice_sweep *sweep) {
  const ice_backend *backend = system->backend;
  ice_domain *domain = system->domain;
  backend->sweep(system->op, ICE_BORDER_TILES, sweep);
  if (domain->mesh->comm->size == 1) {
    backend->sweep(system->op, ICE_INTERIOR_TILES, sweep);
    return;
  }

  ice_vec2 *ghosts = sweep->next + domain->n_owned;
  backend->pack(system->op, sweep->next, system->packed);
  if (backend->queues_work) backend->sweep(system->op, ICE_INTERIOR_TILES, sweep);
  backend->wait_for_pack(system->op);
  ice_route_reply_begin(&domain->halo, system->packed, system->received ? system->received : ghosts,
                        sizeof *ghosts);
  if (!backend->queues_work) backend->sweep(system->op, ICE_INTERIOR_TILES, sweep);
  ice_route_reply_end(&domain->halo);
  if (system->received)
    backend->copy(system->op, ghosts, system->received, domain->halo.n_sent * sizeof *ghosts);
}

ice_status ice_system_finish(const ice_system *system, double sums[ICE_SUMS], ice_error *err) {
  struct {
    ice_exact_sum sums[ICE_SUMS];
    int64_t failures; /* travels with the sums, which spares a second reduction */
  } all = {0};
  all.failures = system->backend->finish(system->op, all.sums, err) != ICE_OK;
  const ice_comm *comm = system->domain->mesh->comm;
  ice_comm_sum(comm, (int64_t *)&all, sizeof all / sizeof(int64_t));
  for (int s = 0; s < ICE_SUMS && sums; s++) sums[s] = ice_exact_sum_value(&all.sums[s]);
  return all.failures ? ice_agree(comm, err) : ICE_OK;
}

ice_status ice_system_residual(ice_system *system, const ice_vec2 *velocity, double *norm,
                               ice_vec2 *residual, ice_error *err) {
  const ice_sweep sweep = {
      .velocity = velocity,
      .next = ice_system_allocate(system, sizeof(ice_vec2)),
      .step = ice_system_allocate(system, sizeof(ice_vec2f)),
      .measure = true,
      .residual = residual ? ice_system_allocate(system, sizeof(ice_vec2)) : NULL,
  };
  double sums[ICE_SUMS] = {0};
  if (!ice_system_finish(system, NULL, err)) {
    ice_system_sweep(system, &sweep);
    if (residual)
      system->backend->copy(system->op, residual, sweep.residual,
                            system->domain->n_owned * sizeof *residual);
    ice_system_finish(system, sums, err);
  }
  *norm = sqrt(sums[ICE_SUM_RESIDUAL]);
  ice_system_release(system, sweep.next);
  ice_system_release(system, sweep.step);
  ice_system_release(system, sweep.residual);
  return err->status;
}
