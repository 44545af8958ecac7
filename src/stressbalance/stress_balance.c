#include "stressbalance/stress_balance.h"

#include "backend/plan.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "domain/overlap.h"
#include "domain/tiles.h"
#include "icebergs/icebergs.h"
#include "setup/memory_estimate.h"
#include "state/equations.h"
#include "stressbalance/convergence.h"

ice_status ice_stress_balance_share_out(ice_stress_balance *sim, const ice_problem *problem,
                                        const ice_processor *processor, ice_error *err) {
  *sim = (ice_stress_balance){.problem = problem, .processor = processor};
  const int64_t tile_size = problem->deck.solver.tile_size;
  ice_domain_create(&sim->domain, &problem->mesh,
                    ice_first_tile_size(processor->backend, tile_size));
  const char *file = problem->deck.mesh.file; /* the meshes that we make need no check */
  if (file && ice_domain_check_overlaps(&sim->domain, file, err)) return err->status;
  if (ice_plan_tiles(&sim->plan, processor->backend, &processor->device, &sim->domain, tile_size,
                     err))
    return err->status;
  ice_equations_create(&sim->equations, problem, &sim->domain);
  return ICE_OK;
}

ice_status ice_stress_balance_plan(ice_stress_balance *sim, const ice_problem *problem,
                                   const ice_processor *processor, ice_error *err) {
  if (ice_stress_balance_share_out(sim, problem, processor, err)) return err->status;
  return ice_icebergs_handle(&sim->equations, problem, &sim->domain, &sim->removed_volume, err);
}

static void set_velocity(ice_stress_balance *sim, bool at_rest) {
  ice_vec2 *start = ice_equations_start(&sim->equations, &sim->domain, at_rest);
  sim->system.backend->copy(sim->system.op, sim->solve.velocity, start,
                            sim->domain.n_nodes * sizeof *start);
  free(start);
}

/* Ice that only its boundaries move has no load, so their pull on ice at rest stands in for it.
 * If that is nothing too, rest is the answer. */
static ice_status choose_scale_and_start(ice_stress_balance *sim, ice_error *err) {
  ice_solve *solve = &sim->solve;
  solve->scale = ice_equations_load_norm(&sim->equations);
  if (solve->scale == 0) {
    set_velocity(sim, true);
    if (ice_system_residual(&sim->system, solve->velocity, &solve->scale, NULL, err))
      return err->status;
  }
  if (solve->scale == 0)
    solve->scale = 1;
  else
    set_velocity(sim, false);
  return ICE_OK;
}

static void note_residual(void *simulation) {
  ice_stress_balance *sim = simulation;
  const ice_solve *solve = &sim->solve;
  ice_history_add(&sim->history, solve->iterations, solve->residual);
  if (sim->in_time) return;
  ice_progress(sim->problem->comm->log, "%s %s: residual %.2e, to reach %.2g, after %.1f s",
               ice_count(solve->iterations).text, sim->solver->iterations_are, solve->residual,
               solve->tolerance, sim->solve_seconds + ice_clock() - sim->batch_began);
}

static const ice_solver *choose_solver(const ice_stress_balance *sim) {
  const ice_method method = sim->problem->deck.solver.method;
  if (method == ICE_METHOD_PT) return &ice_solver_pt;
  if (method == ICE_METHOD_MULTILEVEL || ice_memory_allows_levels(sim->problem, sim->processor))
    return &ice_solver_multilevel;
  ice_warn(sim->problem->comm->log,
           "solving with pt, which is slower, since multilevel would not fit in memory");
  return &ice_solver_pt;
}

ice_status ice_stress_balance_start(ice_stress_balance *sim, ice_error *err) {
  const ice_deck *deck = &sim->problem->deck;
  if (ice_system_create(&sim->system, sim->processor->backend, &sim->equations, &sim->plan,
                        sim->processor->direct_halos, err))
    return err->status;
  sim->solve = (ice_solve){.system = &sim->system,
                           .watch = note_residual,
                           .watcher = sim,
                           .tolerance = deck->solver.tolerance,
                           .max_iterations = deck->solver.max_iterations,
                           .velocity = ice_system_allocate(&sim->system, sizeof(ice_vec2))};
  if (choose_scale_and_start(sim, err)) return err->status;
  return ice_stress_balance_use(sim, choose_solver(sim), err);
}

ice_status ice_stress_balance_use(ice_stress_balance *sim, const ice_solver *solver,
                                  ice_error *err) {
  if (sim->state) sim->solver->destroy(sim->state, &sim->solve);
  sim->solver = solver;
  sim->state = solver->create(&sim->solve);
  sim->solve.outcome = ICE_ITERATING;
  return ice_system_finish(&sim->system, NULL, err);
}

/* `pt` needs little memory and never stalls, so it goes on from where `multilevel` got to. A fault
 * that was more than a want of memory meets it again. */
static ice_status fall_back(ice_stress_balance *sim, ice_error *err) {
  enum { MOST_NOTICES = 5 };
  const ice_outcome outcome = sim->solve.outcome;
  const bool lost = outcome == ICE_STALLED || outcome == ICE_DIVERGED;
  if (sim->problem->deck.solver.method != ICE_METHOD_AUTO || sim->solver == &ice_solver_pt ||
      (!lost && !err->status))
    return err->status;
  const char *cause = lost ? "stalled" : "ran out of memory";
  *err = (ice_error){0};
  sim->system.backend->recover(sim->system.op);
  if (outcome == ICE_DIVERGED) set_velocity(sim, false);
  sim->pt_stands_in = lost;
  if (!ice_stress_balance_use(sim, &ice_solver_pt, err) && sim->fallbacks++ < MOST_NOTICES)
    ice_warn(sim->problem->comm->log,
             "going on with pt, which is slower, since multilevel %s after %s steps", cause,
             ice_count(sim->solve.iterations).text);
  return err->status;
}

ice_status ice_stress_balance_advance(ice_stress_balance *sim, ice_error *err) {
  sim->batch_began = ice_clock();
  if (!sim->solver->advance(sim->state, &sim->solve, err)) ice_convergence_check_bed(sim, err);
  fall_back(sim, err);
  sim->solve_seconds += ice_clock() - sim->batch_began;
  if (err->status || (sim->solve.outcome != ICE_ITERATING && !sim->in_time))
    ice_progress_end(sim->problem->comm->log);
  return err->status;
}

ice_status ice_stress_balance_solve(ice_stress_balance *sim, ice_error *err) {
  while (sim->solve.outcome == ICE_ITERATING) {
    if (ice_stress_balance_advance(sim, err)) return err->status;
    if (sim->solve.outcome == ICE_ITERATING && ice_interrupt_is_due(sim->solve.interrupt))
      return ICE_OK;
  }
  return ice_convergence_report(sim, err);
}

/* A back end that works in host memory has the very same arrays. */
static void fetch(const ice_system *system, void *to, const void *from, size_t bytes) {
  if (to != from) system->backend->copy(system->op, to, from, bytes);
}

ice_status ice_stress_balance_fetch_equations(ice_stress_balance *sim, const bool *wanted,
                                              ice_error *err) {
  const ice_system *system = &sim->system;
  const ice_view view = system->backend->algebra->view(system->op);
  ice_equations *equations = &sim->equations;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field *field = &equations->glacier.fields[id];
    if (field->values && (!wanted || wanted[id] || id == ICE_FIELD_ICE_LEVELSET))
      fetch(system, field->values, view.glacier->fields[id].values,
            ice_domain_count(&sim->domain, field->location) * sizeof(double));
  }
  if (!wanted) fetch(system, equations->load, view.load, sim->domain.n_owned * sizeof *view.load);
  fetch(system, equations->constraint, view.constraint,
        sim->domain.n_nodes * sizeof *view.constraint);
  return ice_system_finish(system, NULL, err);
}

void ice_stress_balance_free(ice_stress_balance *sim) {
  if (sim->state) sim->solver->destroy(sim->state, &sim->solve);
  ice_system_release(&sim->system, sim->solve.velocity);
  ice_system_free(&sim->system);
  ice_equations_free(&sim->equations);
  ice_tiles_free(&sim->plan);
  ice_domain_free(&sim->domain);
  *sim = (ice_stress_balance){0};
}
