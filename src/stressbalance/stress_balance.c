#include "stressbalance/stress_balance.h"

#include "base/clock.h"
#include "base/text.h"

static void note_residual(void *stress_balance) {
  ice_stress_balance *flow = stress_balance;
  const ice_solve *solve = &flow->solve;
  ice_history_add(&flow->history, solve->iterations, solve->residual);
  if (flow->is_quiet) return;
  ice_progress(solve->system->comm->log, "%s %s: residual %.2e, to reach %.2g, after %.1f s",
               ice_count(solve->iterations).text, flow->solver->iterations_are, solve->residual,
               solve->tolerance, flow->seconds + ice_clock() - flow->batch_began);
}

void ice_stress_balance_create(ice_stress_balance *flow, ice_state *state, const char *name) {
  *flow = (ice_stress_balance){
      state, name, .solve = {.system = &state->system, .watch = note_residual, .watcher = flow}};
}

void ice_stress_balance_forget(ice_stress_balance *flow) {
  if (flow->workspace) flow->solver->destroy(flow->workspace, &flow->solve);
  flow->workspace = NULL;
  if (flow->pt_stands_in) flow->solver = &ice_solver_multilevel;
  flow->pt_stands_in = false;
}

void ice_stress_balance_free(ice_stress_balance *flow) {
  ice_stress_balance_forget(flow);
  *flow = (ice_stress_balance){0};
}

/* Residuals are relative to the load. Ice that only its boundaries move has none, so their pull on
 * ice at rest stands in for it. If that is nothing too, rest is the answer. */
ice_status ice_stress_balance_prepare(ice_stress_balance *flow, bool is_final, ice_error *err) {
  ice_state *state = flow->state;
  ice_system *system = &state->system;
  double *scale = &flow->solve.scale;
  ICE_EACH(system, free_load_squared, &state->sheet, state->domain.n_owned);
  *scale = sqrt(ice_system_sum(system, err));
  if (is_final && *scale != 0) ice_state_drop_stencil(state);
  ice_system_prepare(system);
  if (is_final) ice_state_drop_prepared_fields(state);
  if (*scale != 0) return err->status;
  ice_vec2 *rest = ice_system_allocate(system, sizeof *rest);
  ice_state_constrain(state, rest);
  *scale = ice_system_residual(system, rest, NULL, err);
  if (*scale == 0) {
    *scale = 1;
    ice_system_copy(system, state->sheet.velocity, rest, state->domain.n_nodes * sizeof *rest);
  }
  ice_system_release(system, rest);
  return err->status;
}

ice_status ice_stress_balance_use(ice_stress_balance *flow, const ice_solver *solver,
                                  ice_error *err) {
  ice_stress_balance_forget(flow);
  flow->solver = solver;
  flow->solve.velocity = flow->state->sheet.velocity;
  flow->workspace = solver->create(&flow->solve);
  flow->solve.outcome = ICE_ITERATING;
  return ice_system_finish(flow->solve.system, NULL, err);
}

ice_status ice_stress_balance_begin(ice_stress_balance *flow, bool afresh, ice_error *err) {
  flow->earlier_iterations = (double)flow->solve.iterations;
  flow->history.count = 0;
  flow->bed.is_done = false;
  if (flow->pt_stands_in) ice_stress_balance_forget(flow);
  if (!flow->workspace) return ice_stress_balance_use(flow, flow->solver, err);
  flow->solve.velocity = flow->state->sheet.velocity;
  flow->solve.outcome = ICE_ITERATING;
  flow->solver->resume(flow->workspace, &flow->solve, afresh);
  return err->status;
}

/* `pt` needs little memory and never stalls, so it goes on from where `multilevel` got to. A fault
 * that was more than a want of memory meets it again. */
static void fall_back(ice_stress_balance *flow, ice_error *err) {
  enum { MOST_NOTICES = 5 };
  const ice_system *system = flow->solve.system;
  const ice_outcome outcome = flow->solve.outcome;
  const bool lost = outcome == ICE_STALLED || outcome == ICE_DIVERGED;
  if (!flow->may_fall_back || flow->solver == &ice_solver_pt || (!lost && !err->status)) return;
  *err = (ice_error){0};
  system->backend->recover(system->queue);
  ice_stress_balance_forget(flow);
  if (outcome == ICE_DIVERGED) {
    ice_state_reset_velocity(flow->state);
    ice_state_constrain(flow->state, flow->state->sheet.velocity);
  }
  if (!ice_stress_balance_use(flow, &ice_solver_pt, err) && flow->fallbacks++ < MOST_NOTICES)
    ice_warn(system->comm->log,
             "going on with pt, which is slower, since multilevel %s after %s steps",
             lost ? "stalled" : "ran out of memory", ice_count(flow->solve.iterations).text);
  flow->pt_stands_in = lost;
}

ice_status ice_stress_balance_recall(ice_stress_balance *flow, const ice_vec2 *guess,
                                     ice_error *err) {
  if (flow->solver->recall) flow->solver->recall(flow->workspace, &flow->solve, guess, err);
  fall_back(flow, err);
  return err->status;
}

ice_status ice_stress_balance_advance(ice_stress_balance *flow, ice_error *err) {
  flow->batch_began = ice_clock();
  flow->solver->advance(flow->workspace, &flow->solve, err);
  flow->state->sheet.velocity = flow->solve.velocity;
  if (!err->status)
    ice_convergence_check_bed(flow->state, &flow->solve, flow->solver, &flow->bed, err);
  fall_back(flow, err);
  flow->seconds += ice_clock() - flow->batch_began;
  if (err->status || (flow->solve.outcome != ICE_ITERATING && !flow->is_quiet))
    ice_progress_end(flow->solve.system->comm->log);
  return err->status;
}

static ice_status iterate(ice_stress_balance *flow, ice_error *err) {
  ice_solve *solve = &flow->solve;
  while (solve->outcome == ICE_ITERATING)
    if (ice_stress_balance_advance(flow, err) ||
        (solve->outcome == ICE_ITERATING && ice_interrupt_is_due(solve->interrupt)))
      return err->status;
  if (solve->outcome == ICE_AT_ROUNDING_FLOOR && flow->floors_met++ == 0)
    ice_warn(solve->system->comm->log,
             "rounding keeps the residual at %.2e, above solver.tolerance (%g); the velocity is "
             "as good as double precision allows",
             solve->residual, solve->tolerance);
  if (ice_stress_balance_has_converged(flow)) return ICE_OK;
  return ice_convergence_fail(solve, flow->solver, &flow->bed, flow->name, err);
}

/* Each solve counts its own iterations, and between calls the count is that of them all. */
ice_status ice_stress_balance_solve(ice_stress_balance *flow, ice_error *err) {
  flow->solve.iterations -= (int64_t)flow->earlier_iterations;
  iterate(flow, err);
  flow->solve.iterations += (int64_t)flow->earlier_iterations;
  return err->status;
}
