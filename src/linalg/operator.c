#include "linalg/operator.h"

ice_system ice_system_open(const ice_comm *comm, const ice_backend *backend) {
  return (ice_system){
      .comm = comm, .backend = backend, .queue = backend->create_queue(), .grain = 1};
}

void ice_system_connect(ice_system *system, const ice_domain *domain, const ice_tile_plan *plan,
                        const ice_sheet *sheet, bool direct) {
  system->domain = domain;
  system->plan = plan;
  system->sheet = sheet;
  system->n_elements = plan->size ? plan->n_elements : domain->n_faces;
  system->grain = plan->size ? plan->size : domain->grain;
  system->direct = direct;
  system->halo = ice_halo_answering(system, &domain->halo, domain->shared, domain->n_owned);
  system->op = system->backend->create(system->queue, domain, plan, sheet);
}

void ice_system_free(ice_system *system) {
  if (!system->queue) return;
  ice_halo_free(system, &system->halo);
  ice_halo_free_messages(system);
  if (system->op) system->backend->destroy(system->op);
  system->backend->destroy_queue(system->queue);
  *system = (ice_system){0};
}

void ice_system_prepare(ice_system *system) { system->backend->prepare(system->op); }

/* Only border tiles own vertices that other ranks need, so those travel while the rest are swept.
 */
void ice_system_sweep(ice_system *system, const ice_sweep *sweep) {
  const bool moves = !sweep->measure || sweep->step;
  system->backend->sweep(system->op, ICE_BORDER_TILES, sweep);
  if (moves) ice_halo_begin(system, &system->halo, sweep->next, sizeof *sweep->next);
  system->backend->sweep(system->op, ICE_INTERIOR_TILES, sweep);
  if (moves) ice_halo_end(system, &system->halo, sweep->next, sizeof *sweep->next);
}

double ice_system_residual(ice_system *system, const ice_vec2 *velocity, ice_vec2 *residual,
                           ice_error *err) {
  ice_system_sweep(system,
                   &(ice_sweep){.velocity = velocity, .measure = true, .residual = residual});
  return sqrt(ice_system_sum(system, err));
}
