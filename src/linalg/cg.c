#include "linalg/cg.h"

enum { MOST_QUICK_ITERATIONS = 15 };

static void project(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_cg *job = &hierarchy->cg;
  ICE_TALLY(system, cg_project, job, system->domain->n_owned);
  ice_system_total(system, job->numbers ? job->numbers->sums : NULL, ICE_CG_SUMS);
}

static void take_step(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  project(hierarchy);
  ICE_EACH(system, cg_choose_step, &hierarchy->cg, 1);
  ICE_EACH(system, cg_take_step, &hierarchy->cg, system->domain->n_owned);
}

/* A single rank does all this without waiting for the processor. */
static void iterate(ice_hierarchy *hierarchy) {
  ice_cycle(hierarchy);
  take_step(hierarchy);
}

/* The same, with the direction in single precision, and a product of its own. Rounding can leave
 * the matrix of barely held ice a little indefinite, and a long search finds that out. Rounded
 * directions strain the ice enough to hide it. */
static void iterate_carefully(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_level *finest = &hierarchy->finest;
  ice_cycle(hierarchy);
  project(hierarchy);
  ICE_EACH(system, cg_fold, &hierarchy->cg, system->domain->n_owned);
  ice_matrix_pass(
      &finest->a, system, finest->x,
      (ice_pass){.b = finest->b, .gain = 1, .out = finest->spare, .row_sums = hierarchy->row_sums});
  take_step(hierarchy);
}

/* Returns the norm of the new residual. An iteration that talks to other ranks cannot be recorded
 * whole. */
static double run_iteration(ice_hierarchy *hierarchy, bool is_careful, ice_error *err) {
  ice_system *system = hierarchy->system;
  ice_traffic *traffic = ice_comm_traffic();
  const int64_t messages = traffic->exchanges + traffic->reductions;
  if (is_careful)
    iterate_carefully(hierarchy);
  else if (system->comm->size > 1)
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
  bool is_damped = false, is_careful = limits.is_careful;
  while (done.reduction > limits.reduction && !done.has_settled &&
         done.iterations < limits.iterations) {
    done.reduction = run_iteration(hierarchy, is_careful, err);
    done.iterations++;
    if (err->status) break;
    const ice_cg_report report = *job->report;
    const double gain = report.length > 0 ? report.length * report.r_z : 0;
    gained += gain;
    const bool was_careful = is_careful;
    is_careful |=
        done.iterations >= MOST_QUICK_ITERATIONS || (report.r_z > 0 && !(report.p_ap > 0));
    if (ice_interrupt_is_due(interrupt)) break;
    if (report.r_z > 0 && report.p_ap > 0) {
      done.has_settled = gain < limits.least_gain * gained;
      continue;
    }
    if (report.r_z < 0 && !is_damped) {
      is_damped = true;
      ice_hierarchy_damp(hierarchy);
    } else if (was_careful || !(report.r_z > 0) || report.length > 0) {
      break;
    }
    ICE_EACH(system, cg_restart, job, 1);
  }
  done.slope = norm * gained;
  done.was_careful = is_careful;
  return done;
}
