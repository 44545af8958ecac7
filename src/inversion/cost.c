#include "inversion/cost.h"

#include "inversion/direction.h"

ice_status ice_cost_apply_controls(ice_inversion *inversion, ice_error *err) {
  ice_system *system = ice_inversion_system(inversion);
  ice_halo_update(system, &system->halo, inversion->fit.controls, sizeof(ice_vec2f));
  ICE_EACH(system, apply_controls, ice_inversion_job(inversion), system->domain->n_nodes);
  return ice_stress_balance_prepare(inversion->flow, false, err);
}

bool ice_cost_solve(ice_inversion *inversion, ice_solve_kind kind, ice_error *err) {
  enum { MOST_NEWTON_STEPS = 30 };
  const double loosest = inversion->is_careful ? 1e-6 : 1e-3,
               asked = inversion->deck->solver.tolerance;
  ice_stress_balance *flow = inversion->flow;
  if (flow->pt_stands_in && ice_stress_balance_use(flow, &ice_solver_multilevel, err)) return false;
  const ice_stress_balance usual = *flow;
  flow->is_quiet = true;
  flow->solve.has_aim = false;
  if (kind != ICE_LAST_SOLVE) flow->solve.loosest = asked > 0 ? fmin(asked, loosest) : loosest;
  if (kind == ICE_TRIAL_SOLVE && flow->solver == &ice_solver_multilevel) {
    flow->may_fall_back = false;
    flow->solve.max_iterations = ice_min(MOST_NEWTON_STEPS, usual.solve.max_iterations);
  }
  if (!ice_stress_balance_begin(flow, true, err)) ice_stress_balance_solve(flow, err);
  if (kind == ICE_TRIAL_SOLVE && err->status == ICE_NOT_CONVERGED) *err = (ice_error){0};
  if (flow->solver == &ice_solver_multilevel)
    inversion->record->linear_solves += flow->solve.iterations - usual.solve.iterations;
  flow->is_quiet = usual.is_quiet;
  flow->may_fall_back = usual.may_fall_back;
  flow->solve.tolerance = usual.solve.tolerance;
  flow->solve.loosest = usual.solve.loosest;
  flow->solve.max_iterations = usual.solve.max_iterations;
  return !err->status && ice_stress_balance_has_converged(flow);
}

ice_cost ice_cost_measure(ice_inversion *inversion, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  const double area = inversion->observed_area;
  const ice_profile profile = {*system->sheet, .surface_ratio = inversion->fit.surface_ratio};
  if (profile.surface_ratio) ICE_GATHER(system, profile, &profile, NULL);
  double sums[ICE_SUMS];
  ICE_TALLY(system, measure_misfit, ice_inversion_job(inversion), system->domain->n_owned);
  ice_system_finish(system, sums, err);
  ice_vec2f *image = ice_system_allocate(system, sizeof *image);
  ice_prior_apply(&inversion->prior, inversion->fit.controls, 0.5F, image);
  const double roughness = ice_controls_dot(system, inversion->fit.controls, image, err);
  ice_system_release(system, image);
  return (ice_cost){sums[ICE_SUM_COST] / area, roughness / area, sums[ICE_SUM_MISFIT] / area,
                    sqrt(sums[ICE_SUM_MISFIT_SQUARED] / area)};
}
