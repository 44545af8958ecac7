#include "linalg/cg.h"

/* A single rank does all this without waiting for the processor. */
static void iterate(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_local count = system->domain->n_owned;
  ice_cg *job = &hierarchy->cg;
  job->a_direction = job->preconditioned = ice_cycle(hierarchy);
  ICE_EACH(system, cg_dot_r_z, job, count);
  ice_system_total(system, &job->numbers->r_z, 1);
  ICE_EACH(system, cg_update_direction, job, count);
  ice_matrix_pass(
      &hierarchy->finest.a, system, (float *)job->direction,
      (ice_pass){.gain = -1, .out = (float *)job->a_direction, .row_sums = hierarchy->row_sums});
  ICE_EACH(system, cg_dot_p_ap, job, count);
  ice_system_total(system, &job->numbers->p_ap, 1);
  ICE_EACH(system, cg_update_solution, job, count);
  ICE_EACH(system, cg_end_iteration, job, 1);
}

/* One that talks to other ranks cannot be recorded as a graph. */
static void replay_iteration(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_backend *backend = system->backend;
  if (!backend->algebra->replay || system->comm->size > 1) {
    iterate(hierarchy);
    return;
  }
  if (system->recorded != hierarchy) {
    backend->algebra->begin_recording(system->queue);
    iterate(hierarchy);
    backend->algebra->end_recording(system->queue);
    system->recorded = hierarchy;
  }
  backend->algebra->replay(system->queue);
}

static ice_cg_result attempt(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                             ice_cg_limits limits, ice_interrupt interrupt, ice_error *err) {
  ice_system *system = hierarchy->system;
  ice_cycle_open(hierarchy);
  ice_cg *job = &hierarchy->cg;
  job->force = force;
  job->factor = norm > 0 ? 1 / norm : 0;
  ICE_EACH(system, cg_begin, job, system->domain->n_owned);
  ICE_EACH(system, cg_restart, job, 1);

  ice_cg_result done = {.reduction = 1, .correction = job->correction};
  double gained = 0;
  while (done.reduction > limits.reduction && !done.has_settled &&
         done.iterations < limits.iterations) {
    replay_iteration(hierarchy);
    done.iterations++;
    done.reduction = sqrt(ice_system_sum(system, err));
    if (err->status) break;
    done.is_indefinite = job->report->r_z < 0;
    if (!(job->report->r_z > 0 && job->report->p_ap > 0) || ice_interrupt_is_due(interrupt)) break;
    const double gain = job->report->r_z * job->report->r_z / job->report->p_ap;
    gained += gain;
    done.has_settled = gain < limits.least_gain * gained;
  }
  return done;
}

ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                           ice_cg_limits limits, ice_interrupt interrupt, ice_error *err) {
  const ice_cg_result first = attempt(hierarchy, force, norm, limits, interrupt, err);
  if (!first.is_indefinite || err->status) return first;
  ice_hierarchy_damp(hierarchy);
  ice_cg_result second = attempt(hierarchy, force, norm, limits, interrupt, err);
  second.lost_iterations = first.iterations;
  return second;
}
