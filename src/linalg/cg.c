#include "linalg/cg.h"

/* A single rank does all this without waiting for the processor. */
static void iterate(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_local count = system->domain->n_owned;
  const ice_cg *job = &hierarchy->cg;
  ice_cycle(hierarchy);
  ICE_TALLY(system, cg_project, job, count);
  ice_system_total(system, job->numbers ? job->numbers->sums : NULL, ICE_CG_SUMS);
  ICE_EACH(system, cg_choose_step, job, 1);
  ICE_EACH(system, cg_take_step, job, count);
}

/* Returns the norm of the new residual. An iteration that talks to other ranks cannot be recorded
 * whole. */
static double run_iteration(ice_hierarchy *hierarchy, ice_error *err) {
  ice_system *system = hierarchy->system;
  ice_traffic *traffic = ice_comm_traffic();
  const int64_t messages = traffic->exchanges + traffic->reductions;
  if (system->comm->size > 1)
    iterate(hierarchy);
  else
    ice_hierarchy_replay(hierarchy, iterate);
  const double norm = sqrt(ice_system_sum(system, err));
  traffic->in_linear_iterations += traffic->exchanges + traffic->reductions - messages;
  return norm;
}

ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, ice_vec2 *force, double norm,
                           ice_cg_limits limits, ice_interrupt interrupt, ice_error *err) {
  ice_system *system = hierarchy->system;
  ice_cg *job = &hierarchy->cg;
  ice_cycle_open(hierarchy);
  if (job->direction != force) ice_hierarchy_forget_recording(hierarchy);
  job->direction = force;
  job->factor = norm > 0 ? 1 / norm : 0;
  ICE_EACH(system, cg_begin, job, system->domain->n_owned);
  ICE_EACH(system, cg_restart, job, 1);

  ice_cg_result done = {.reduction = 1, .correction = job->correction};
  double gained = 0;
  bool is_damped = false;
  while (done.reduction > limits.reduction && !done.has_settled &&
         done.iterations < limits.iterations) {
    done.reduction = run_iteration(hierarchy, err);
    done.iterations++;
    if (err->status) break;
    const ice_cg_report report = *job->report;
    if (report.r_z < 0 && !is_damped) {
      is_damped = true;
      ice_hierarchy_damp(hierarchy);
      ICE_EACH(system, cg_restart, job, 1);
      continue;
    }
    const double gain = report.length > 0 ? report.length * report.r_z : 0;
    gained += gain;
    if (!(report.r_z > 0 && report.p_ap > 0) || ice_interrupt_is_due(interrupt)) break;
    done.has_settled = gain < limits.least_gain * gained;
  }
  done.slope = norm * gained;
  return done;
}
