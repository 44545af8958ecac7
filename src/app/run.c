#include "app/commands.h"
#include "app/stop.h"
#include "app/summary.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "model/budget.h"
#include "model/checkpoint.h"
#include "model/result.h"

typedef struct {
  const ice_arguments *arguments;
  ice_problem problem;
  ice_run_paths paths;
  ice_processor processor;
  ice_simulation sim;
  double seconds[ICE_PHASES], phase_began;
} job;

static void end_phase(job *j, ice_phase phase) {
  const double now = ice_clock();
  j->seconds[phase] += now - j->phase_began;
  j->phase_began = now;
}

static ice_status set_up(job *j, ice_error *err) {
  ice_problem *problem = &j->problem;
  if (ice_processor_open(&j->processor, problem->comm, &problem->deck, err) ||
      ice_budget_check(problem, &j->processor, err) || ice_load_and_announce(problem, err))
    return err->status;
  ice_processor_announce(&j->processor, problem->comm);
  end_phase(j, ICE_PHASE_READ);

  if (ice_simulation_plan(&j->sim, problem, &j->processor, err)) return err->status;
  end_phase(j, ICE_PHASE_PARTITION);

  const char *restart = j->arguments->restart;
  if (ice_simulation_start(&j->sim, err) || (restart && ice_checkpoint_read(&j->sim, restart, err)))
    return err->status;
  if (restart)
    ice_say("Going on from %s, after %s %s", restart, ice_count(j->sim.solve.iterations).text,
            j->sim.solver->iterations_are);
  end_phase(j, ICE_PHASE_UPLOAD);
  j->sim.setup_seconds += j->phase_began - j->arguments->began;
  return ICE_OK;
}

/* Every run gets some work done before it first asks, so a job that is requeued always gains. */
static ice_status solve(job *j, ice_error *err) {
  ice_simulation *sim = &j->sim;
  const ice_deck *deck = &j->problem.deck;
  ice_schedule schedule =
      ice_schedule_create(j->arguments->began, deck->checkpoint.wall_interval,
                          deck->checkpoint.wall_limit, ice_clock() - j->arguments->began);
  while (!ice_simulation_advance(sim, err) && sim->solve.outcome == ICE_ITERATING) {
    const ice_due due = ice_schedule_ask(&schedule, j->problem.comm);
    if (!due.save) continue;
    end_phase(j, ICE_PHASE_SOLVE);
    if (ice_checkpoint_write(sim, j->paths.checkpoint, err)) return err->status;
    ice_schedule_saved(&schedule);
    end_phase(j, ICE_PHASE_CHECKPOINT);
    if (due.stopped_by)
      return ice_fail(err, ICE_STOPPED,
                      "Stopped by %s after %s %s, at a residual of %.2e; go on with --restart %s",
                      due.stopped_by, ice_count(sim->solve.iterations).text,
                      sim->solver->iterations_are, sim->solve.residual, j->paths.checkpoint);
  }
  end_phase(j, ICE_PHASE_SOLVE);
  return err->status;
}

static ice_status write_result(job *j, ice_error *err) {
  ice_simulation *sim = &j->sim;
  const bool converged = ice_simulation_has_converged(sim);
  if (converged)
    ice_say("Converged to %.2e in %s %s: %.3g s, after %.3g s of set-up", sim->solve.residual,
            ice_count(sim->solve.iterations).text, sim->solver->iterations_are, sim->solve_seconds,
            sim->setup_seconds);
  ice_solution solution;
  if (!ice_result_collect(sim, &solution, err) &&
      !ice_result_write(&j->problem, &solution, NULL, j->paths.result, err))
    ice_say("Wrote %s%s", j->paths.result, converged ? "" : ", which holds an unconverged state");
  ice_result_free(&solution);
  end_phase(j, ICE_PHASE_WRITE);
  return err->status;
}

ice_status ice_command_run(const ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  job j = {.arguments = arguments, .phase_began = arguments->began};
  if (!ice_problem_open(&j.problem, comm, ice_arguments_request(arguments), err) &&
      !ice_run_paths_create(&j.paths, &j.problem, arguments->output, err)) {
    if (!set_up(&j, err) && !solve(&j, err) && !write_result(&j, err))
      ice_simulation_verdict(&j.sim, err);
    if (j.paths.summary && err->status != ICE_BAD_INPUT)
      ice_summary_write(&j.paths, &j.problem, &j.sim, j.seconds, err);
  }
  ice_simulation_free(&j.sim);
  ice_run_paths_free(&j.paths);
  ice_problem_free(&j.problem);
  return err->status;
}
