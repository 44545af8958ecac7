#include "app/commands.h"
#include "app/lock.h"
#include "app/stop.h"
#include "app/summary.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "output/backup.h"
#include "output/checkpoint.h"
#include "output/result.h"
#include "output/time_output.h"
#include "setup/memory_estimate.h"
#include "stressbalance/convergence.h"

#include <stdlib.h>

typedef struct {
  const ice_arguments *arguments;
  ice_problem problem;
  ice_run_paths paths;
  ice_lock locks[3];
  ice_backups backups;
  ice_processor processor;
  ice_stress_balance sim;
  ice_model model; /* these two only for a run in time */
  ice_time_output record;
  ice_schedule schedule;
  double seconds[ICE_PHASES], phase_began;
} job;

static void end_phase(job *j, ice_phase phase) {
  const double now = ice_clock();
  j->seconds[phase] += now - j->phase_began;
  j->phase_began = now;
}

/* How far the run has come. The caller frees it. */
static char *describe_progress(const job *j) {
  const ice_stress_balance *sim = &j->sim;
  if (j->problem.deck.time.evolves)
    return ice_text_format("%s steps, in year %.8g", ice_count((int64_t)j->model.steps).text,
                           ice_model_year(&j->model));
  return ice_text_format("%s %s, at a residual of %.2e", ice_count(sim->solve.iterations).text,
                         sim->solver->iterations_are, sim->solve.residual);
}

/* The books say what volume the checkpoint's last step had. */
static ice_lineage lineage_of(const ice_time_output *record) {
  const ice_model *model = record->model;
  const ice_mass_budget *written = &model->written[0];
  const double start = model->sim->problem->deck.time.start, now = model->now.elapsed;
  const double rounding = 1e-14 * fabs(start) + 1e-12 * now + 1e-3; /* [s] */
  return (ice_lineage){record->fingerprint, start + written->elapsed,
                       ice_model_booked_volume(model, written),
                       start + now + (model->is_solving ? -rounding : rounding)};
}

static ice_status start_record(job *j, ice_error *err) {
  ice_time_output *record = &j->record;
  *record = ice_time_output_create(&j->model, j->paths.result);
  if (j->arguments->restart && ice_time_output_restore(record, j->arguments->restart, err))
    return err->status;
  if (record->next == 0) return ice_backups_before_result(&j->backups, false, err);
  bool is_own = false;
  if (ice_backups_before_restart(&j->backups, lineage_of(record), &is_own, err)) return err->status;
  return ice_time_output_go_on(record, is_own, err);
}

static ice_status start(job *j, ice_error *err) {
  const char *restart = j->arguments->restart;
  if (!j->problem.deck.time.evolves) {
    if (!ice_stress_balance_start(&j->sim, err) && restart)
      ice_checkpoint_read(&j->sim, NULL, restart, err);
  } else if (!ice_model_start(&j->model, err)) {
    start_record(j, err);
  }
  if (err->status || !restart) return err->status;
  char *progress = describe_progress(j);
  ice_say(j->problem.comm->log, "Going on from %s, after %s", restart, progress);
  free(progress);
  return ICE_OK;
}

static ice_status set_up(job *j, ice_error *err) {
  ice_problem *problem = &j->problem;
  const ice_deck *deck = &problem->deck;
  if (ice_processor_open(&j->processor, problem->comm, deck, err) ||
      ice_memory_check(problem, &j->processor, err) || ice_load_and_announce(problem, err))
    return err->status;
  ice_processor_announce(&j->processor, problem->comm);
  end_phase(j, ICE_PHASE_READ);

  if (deck->time.evolves ? ice_model_plan(&j->model, &j->sim, problem, &j->processor, err)
                         : ice_stress_balance_plan(&j->sim, problem, &j->processor, err))
    return err->status;
  end_phase(j, ICE_PHASE_PARTITION);

  if (ice_run_paths_check_kinds(&j->paths, problem->comm, problem->restart != NULL, err) ||
      start(j, err))
    return err->status;
  end_phase(j, ICE_PHASE_UPLOAD);
  const double seconds = j->phase_began - j->arguments->began;
  j->sim.setup_seconds += seconds;
  j->schedule =
      ice_schedule_create(problem->comm, j->arguments->began, deck->checkpoint.wall_interval,
                          deck->checkpoint.wall_limit, seconds);
  j->sim.solve.interrupt = ice_schedule_interrupt(&j->schedule);
  return ICE_OK;
}

static ice_status save(job *j, ice_error *err) {
  if (ice_backups_before_checkpoint(&j->backups, err)) return err->status;
  if (j->problem.deck.time.evolves)
    ice_time_output_save(&j->record, j->paths.checkpoint, err);
  else
    ice_checkpoint_write(&j->sim, NULL, j->paths.checkpoint, err);
  ice_schedule_saved(&j->schedule);
  if (!err->status) end_phase(j, ICE_PHASE_CHECKPOINT);
  return err->status;
}

/* Every run gets some work done before it first asks, so a job that is requeued always gains. */
static ice_status save_or_stop_if_due(job *j, ice_error *err) {
  const ice_due due = ice_schedule_ask(&j->schedule);
  if (!due.save || save(j, err) || !due.stopped_by) return err->status;
  char *progress = describe_progress(j);
  ice_fail(err, ICE_STOPPED, "Stopped by %s after %s; go on with --restart %s", due.stopped_by,
           progress, j->paths.checkpoint);
  free(progress);
  return err->status;
}

static ice_status solve_once(job *j, ice_error *err) {
  ice_stress_balance *sim = &j->sim;
  do {
    ice_stress_balance_advance(sim, err);
    end_phase(j, ICE_PHASE_SOLVE);
  } while (!err->status && sim->solve.outcome == ICE_ITERATING && !save_or_stop_if_due(j, err));
  if (err->status) return err->status;

  const bool converged = ice_stress_balance_has_converged(sim);
  if (converged)
    ice_say(j->problem.comm->log, "Converged to %.2e in %s %s: %.3g s, after %.3g s of set-up",
            sim->solve.residual, ice_count(sim->solve.iterations).text, sim->solver->iterations_are,
            sim->solve_seconds, sim->setup_seconds);
  if (ice_backups_before_result(&j->backups, converged, err)) return err->status;
  ice_solution solution;
  if (!ice_result_collect(sim, &solution, err) &&
      !ice_result_write(&j->problem.deck, &j->problem.mesh, &solution, NULL, j->paths.result, err))
    ice_say(j->problem.comm->log, "Wrote %s%s", j->paths.result,
            converged ? "" : ", which holds an unconverged state");
  ice_result_free(&solution);
  end_phase(j, ICE_PHASE_WRITE);
  return err->status ? err->status : ice_convergence_report(sim, err);
}

/* Once the result has been begun, input that turns out bad can no longer leave nothing written. So
 * it ends the run as a failed solve does. */
static void keep_last_state(job *j, ice_error *err) {
  if (err->status == ICE_BAD_INPUT && j->record.is_begun) err->status = ICE_NOT_CONVERGED;
  if (err->status != ICE_NOT_CONVERGED) return;
  ice_error unwritten = {0};
  j->sim.solve.outcome = ICE_DIVERGED;
  if (ice_time_output_failure(&j->record, &unwritten))
    *err = unwritten;
  else
    ice_say(j->problem.comm->log, "Wrote %s, which ends with the state that was reached",
            j->paths.result);
  end_phase(j, ICE_PHASE_WRITE);
}

static ice_status step_to_the_end(job *j, ice_error *err) {
  ice_time_output *record = &j->record;
  while (record->next < record->count) {
    const double until = record->times[record->next];
    if (record->next == 0 && !j->arguments->restart)
      ice_model_begin(&j->model, err);
    else
      ice_model_advance(&j->model, until, err);
    end_phase(j, ICE_PHASE_SOLVE);
    if (err->status) {
      keep_last_state(j, err);
      break;
    }
    const bool is_due = j->model.now.elapsed >= until && !j->model.is_solving;
    if (is_due && ice_time_output_step(record, err)) break;
    end_phase(j, ICE_PHASE_WRITE);
    if (record->next < record->count && save_or_stop_if_due(j, err)) break;
  }
  ice_progress_end(j->problem.comm->log);
  return err->status;
}

/* A deck that has checkpoints gets one at its end too, from which a longer run can go on. */
static ice_status evolve(job *j, ice_error *err) {
  const ice_stress_balance *sim = &j->sim;
  if (step_to_the_end(j, err) || (ice_deck_sets(&j->problem.deck, "checkpoint") && save(j, err)))
    return err->status;
  ice_say(j->problem.comm->log,
          "Reached year %.8g in %s steps, with %s %s: %.3g s, after %.3g s of set-up",
          ice_model_year(&j->model), ice_count((int64_t)j->model.steps).text,
          ice_count(sim->solve.iterations).text, sim->solver->iterations_are, sim->solve_seconds,
          sim->setup_seconds);
  ice_say(j->problem.comm->log, "Wrote %s", j->paths.result);
  return ICE_OK;
}

/* A checkpoint that the deck does not ask for is written once at most, and is not locked. */
static ice_status claim_paths(job *j, ice_error *err) {
  const ice_comm *comm = j->problem.comm;
  const ice_run_paths *paths = &j->paths;
  if (ice_run_paths_create(&j->paths, &j->problem, j->arguments->output, j->arguments->restart,
                           err))
    return err->status;
  const char *locked[ICE_COUNT(j->locks)] = {
      paths->result, paths->summary,
      ice_deck_sets(&j->problem.deck, "checkpoint") ? paths->checkpoint : NULL};
  for (int i = 0; i < ICE_COUNT(locked); i++)
    if (locked[i] && ice_lock_take(&j->locks[i], comm, locked[i], err)) return err->status;
  j->backups =
      (ice_backups){comm, .result.path = paths->result, .checkpoint.path = paths->checkpoint,
                    .restart = j->arguments->restart};
  return ICE_OK;
}

ice_status ice_command_run(const ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  job j = {.arguments = arguments, .phase_began = arguments->began};
  if (!ice_problem_open(&j.problem, comm, ice_arguments_request(arguments), err) &&
      !claim_paths(&j, err)) {
    if (!set_up(&j, err)) (j.problem.deck.time.evolves ? evolve : solve_once)(&j, err);
    ice_backups_settle(&j.backups, !err->status);
    if (j.paths.summary && err->status != ICE_BAD_INPUT)
      ice_summary_write(&j.paths, &j.problem, &j.sim, &j.model, j.seconds, err);
  }
  for (int i = 0; i < ICE_COUNT(j.locks); i++) ice_lock_release(&j.locks[i]);
  ice_time_output_free(&j.record);
  ice_model_free(&j.model);
  ice_stress_balance_free(&j.sim);
  ice_run_paths_free(&j.paths);
  ice_problem_free(&j.problem);
  return err->status;
}
