#include "model/model.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "linalg/halo.h"
#include "model/iceberg_removal.h"

enum { STEPS_PER_STRETCH = 16 };

ice_status ice_evolution_plan(ice_evolution *evolution, ice_simulation *sim,
                              const ice_problem *problem, const ice_processor *processor,
                              ice_error *err) {
  *evolution = (ice_evolution){.sim = sim};
  if (!ice_changes_find(&evolution->changes, problem, err) &&
      !ice_simulation_share_out(sim, problem, processor, err))
    evolution->room = ice_room_find(sim, &evolution->changes);
  return err->status;
}

/* A key that the friction law needs and does not have, or NULL. */
static const char *missing_friction(const ice_problem *problem) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_friction_needs(problem->deck.physics.friction_law, id) &&
        problem->mesh.fields[id].location == ICE_ABSENT)
      return ice_field_table[id].key;
  return NULL;
}

ice_status ice_evolution_start(ice_evolution *evolution, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  if (ice_simulation_start(sim, err)) return err->status;
  evolution->sheet = ice_sheet_create(sim, &evolution->room);
  evolution->sheet.bed_moves = evolution->changes.varies[ICE_BED];
  evolution->sheet.lacks_friction = missing_friction(sim->problem) != NULL;
  ice_room_free(&evolution->room);
  if (ice_forcing_create(&evolution->forcing, sim->problem, &evolution->changes, &sim->system, err))
    return err->status;
  return ice_system_finish(&sim->system, NULL, err);
}

void ice_evolution_free(ice_evolution *evolution) {
  ice_forcing_free(&evolution->forcing);
  if (evolution->sim) ice_sheet_free(&evolution->sheet, &evolution->sim->system);
  ice_room_free(&evolution->room);
  *evolution = (ice_evolution){0};
}

/* What has been signalled on any rank since the last call. */
static ice_signals read_signals(ice_evolution *evolution, ice_error *err) {
  const ice_system *system = &evolution->sim->system;
  ice_sheet *sheet = &evolution->sheet;
  ice_signals signals = {0};
  system->backend->copy(system->op, &signals, sheet->signals, sizeof signals);
  sheet->signals = ice_system_cleared(system, sheet->signals, 1, sizeof signals);
  ice_comm_max(system->comm, (int64_t *)&signals, sizeof signals / sizeof(int64_t));
  if (signals.invalid)
    ice_forcing_refuse(&evolution->forcing, (int)signals.invalid - 1, ice_evolution_year(evolution),
                       err);
  const ice_problem *problem = evolution->sim->problem;
  if (signals.needs_friction)
    ice_fail(err, ICE_BAD_INPUT,
             "%s, year %.8g: some ice is now grounded, so its friction.law needs %s; add that",
             problem->deck.path, ice_evolution_year(evolution), missing_friction(problem));
  return signals;
}

/* Makes the equations those of the present thickness and time, and guesses at their answer.
 * Returns whether ice may have come loose. */
static bool set_equations(ice_evolution *evolution, ice_error *err) {
  ice_system *system = &evolution->sim->system;
  ice_sheet *sheet = &evolution->sheet;
  const ice_domain *domain = system->domain;
  const double elapsed = evolution->now.elapsed;
  if (ice_forcing_apply(&evolution->forcing, ICE_BEFORE_GEOMETRY, elapsed, sheet, err))
    return false;
  ICE_EACH(system, settle_vertex, sheet, domain->n_nodes);
  ICE_EACH(system, cover_face, sheet, domain->n_faces);
  if (ice_forcing_apply(&evolution->forcing, ICE_AFTER_GEOMETRY, elapsed, sheet, err)) return false;
  ICE_EACH(system, load_vertex, sheet, domain->n_owned);
  ice_halo_update(system, &system->halo, sheet->cover, sizeof *sheet->cover);
  ICE_EACH(system, seek_anchor, sheet, domain->n_owned);
  ICE_EACH(system, guess_velocity, sheet, domain->n_nodes);
  ice_halo_update(system, &system->halo, sheet->guess, sizeof *sheet->guess);
  system->backend->prepare(system->op);
  return read_signals(evolution, err).may_be_loose;
}

/* As for a single solve, the pull of the boundaries on ice at rest stands in for a missing load. */
static ice_status find_scale(ice_evolution *evolution, ice_error *err) {
  ice_system *system = &evolution->sim->system;
  ice_sheet *sheet = &evolution->sheet;
  double *scale = &evolution->sim->solve.scale;
  ICE_EACH(system, free_load_squared, sheet, sheet->n_owned);
  *scale = sqrt(ice_system_sum(system, err));
  if (*scale != 0) return err->status;
  ice_sheet at_rest = *sheet;
  at_rest.guesses_rest = true;
  ICE_EACH(system, guess_velocity, &at_rest, sheet->n_owned);
  ice_halo_update(system, &system->halo, sheet->guess, sizeof *sheet->guess);
  ice_system_residual(system, sheet->guess, scale, NULL, err);
  if (*scale == 0) *scale = 1;
  return err->status;
}

/* After a stall, pt serves for one solve only. */
static void end_stand_in(ice_simulation *sim, ice_error *err) {
  if (!sim->pt_stands_in) return;
  const ice_outcome outcome = sim->solve.outcome;
  sim->pt_stands_in = false;
  ice_simulation_use(sim, &ice_solver_multilevel, err);
  sim->solve.outcome = outcome;
}

/* Each solve counts its own iterations, and between calls the count is that of the run. */
static ice_status go_on_solving(ice_evolution *evolution, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  sim->solve.iterations -= (int64_t)evolution->earlier_iterations;
  if (!err->status && ice_simulation_solve(sim, err) == ICE_NOT_CONVERGED)
    ice_error_prefix(err, "in year %.8g of ", ice_evolution_year(evolution));
  sim->solve.iterations += (int64_t)evolution->earlier_iterations;
  evolution->sheet.velocity = sim->solve.velocity;
  evolution->is_solving = sim->solve.outcome == ICE_ITERATING;
  if (err->status || evolution->is_solving) return err->status;
  end_stand_in(sim, err);
  return err->status;
}

static ice_status solve(ice_evolution *evolution, bool afresh, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  ice_sheet *sheet = &evolution->sheet;
  ice_vec2 *spare = (ice_vec2 *)sheet->before;
  sheet->before = sim->solve.velocity;
  sim->solve.velocity = sheet->guess;
  sheet->guess = spare;

  evolution->earlier_iterations = (double)sim->solve.iterations;
  sim->history.count = 0;
  sim->is_bed_checked = false;
  sim->solve.outcome = ICE_ITERATING;
  if (evolution->steps == 0)
    ice_simulation_use(sim, sim->solver, err);
  else
    sim->solver->resume(sim->state, &sim->solve, afresh);
  return go_on_solving(evolution, err);
}

/* Removing ice can set more adrift. */
static ice_status update_velocity(ice_evolution *evolution, bool afresh, ice_error *err) {
  evolution->sim->solve.outcome = ICE_ITERATING;
  const bool suspect = set_equations(evolution, err) || evolution->steps == 0;
  double last_volume = 0;
  while (suspect && !err->status && ice_remove_adrift(evolution, &last_volume, err))
    set_equations(evolution, err);
  if (err->status || find_scale(evolution, err)) return err->status;
  return solve(evolution, afresh, err);
}

double ice_evolution_total(const ice_evolution *evolution, int total, ice_error *err) {
  const ice_measurement job = {evolution->sheet, total};
  ICE_EACH(&evolution->sim->system, measure_vertex, &job, job.sheet.n_owned);
  return ice_system_sum(&evolution->sim->system, err);
}

double ice_evolution_booked_volume(const ice_evolution *evolution, const ice_ledger *ledger) {
  double gained = 0;
  for (ice_book book = 0; book < ICE_BOOK_GROUNDING_LINE; book++) gained += ledger->booked[book];
  return evolution->first_volume + gained;
}

double ice_evolution_budget_error(const ice_evolution *evolution, ice_error *err) {
  return ice_evolution_total(evolution, ICE_VOLUME, err) -
         ice_evolution_booked_volume(evolution, &evolution->now);
}

/* Also after a failed solve, whose state is still written. */
static void close_books(ice_evolution *evolution, ice_error *err) {
  ice_sheet *sheet = &evolution->sheet;
  ice_error fault = {0};
  for (ice_book book = 0; book < ICE_BOOKS; book++)
    evolution->now.booked[book] += ice_evolution_total(evolution, (int)book, &fault);
  if (fault.status) ice_fail(err, fault.status, "%s", fault.message);
  sheet->books = ice_system_cleared(&evolution->sim->system, sheet->books, sheet->n_owned,
                                    sizeof(double[ICE_BOOKS]));
  evolution->sim->removed_volume = 0 - evolution->now.booked[ICE_BOOK_LOOSE];
}

ice_status ice_evolution_begin(ice_evolution *evolution, ice_error *err) {
  evolution->sheet.velocity = evolution->sim->solve.velocity;
  evolution->sheet.is_first = true;
  evolution->first_volume = ice_evolution_total(evolution, ICE_VOLUME, err);
  if (!err->status) update_velocity(evolution, true, err);
  evolution->has_gained = !evolution->is_solving;
  close_books(evolution, err);
  return err->status;
}

/* Expressions saw the velocity before the last. */
ice_status ice_evolution_resume(ice_evolution *evolution, ice_error *err) {
  evolution->sheet.velocity = evolution->sheet.before;
  set_equations(evolution, err);
  evolution->sheet.velocity = evolution->sim->solve.velocity;
  evolution->sim->solve.outcome = evolution->is_solving ? ICE_ITERATING : ICE_CONVERGED;
  if (evolution->is_solving && !err->status) find_scale(evolution, err);
  close_books(evolution, err);
  return err->status;
}

ice_status ice_evolution_check_velocity(ice_evolution *evolution, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  double residual = 0;
  if (evolution->is_solving || find_scale(evolution, err) ||
      ice_system_residual(&sim->system, sim->solve.velocity, &residual, NULL, err))
    return err->status;
  const double rounding = 1e-10;
  if (residual / sim->solve.scale <= 10 * sim->solve.residual + rounding) return ICE_OK;
  evolution->is_solving = true;
  evolution->earlier_iterations = (double)sim->solve.iterations;
  if (evolution->written[0].elapsed == evolution->now.elapsed)
    evolution->written[0] = evolution->written[1];
  return ice_simulation_use(sim, sim->solver, err);
}

/* The longest step that is stable, and that follows the forcing [s]. */
static double longest_step(ice_evolution *evolution, ice_error *err) {
  const ice_system *system = &evolution->sim->system;
  const ice_deck *deck = &evolution->sim->problem->deck;
  ICE_EACH(system, pace_face, &evolution->sheet, system->domain->n_faces);
  ICE_EACH(system, pace_vertex, &evolution->sheet, system->domain->n_owned);
  const ice_signals signals = read_signals(evolution, err);
  double pace = 0;
  memcpy(&pace, &signals.pace, sizeof pace);
  const double fastest = 1; /* [s^-1] */
  if (!(pace < fastest)) {
    evolution->sim->solve.outcome = ICE_DIVERGED;
    ice_fail(err, ICE_NOT_CONVERGED,
             "%s, year %.8g: a stable step would be under a second long; look for ice that almost "
             "nothing holds, and check the units of the forcing",
             deck->path, ice_evolution_year(evolution));
  }
  const double usual = (evolution->changes.reads_t ? 0.1 : 10) * deck->year;
  return fmin(1 / pace, deck->time.max_step > 0 ? deck->time.max_step : usual);
}

static void move_ice(ice_system *system, ice_sheet *sheet) {
  double *thickness = ice_sheet_values(sheet, ICE_THICKNESS);
  for (int stage = 0; stage < 2; stage++) {
    sheet->flowing = stage ? sheet->predicted : thickness;
    ICE_EACH(system, find_slope, sheet, sheet->n_owned);
    ice_halo_update(system, &system->halo, sheet->slopes, sizeof *sheet->slopes);
    if (stage)
      ICE_EACH(system, correct_thickness, sheet, sheet->n_owned);
    else
      ICE_EACH(system, predict_thickness, sheet, sheet->n_owned);
    ice_halo_update(system, &system->halo, stage ? thickness : sheet->predicted, sizeof(double));
  }
}

/* Steps up to an output or a record are of even length, so that none is left tiny. */
static ice_status take_step(ice_evolution *evolution, double until, bool afresh, ice_error *err) {
  ice_sheet *sheet = &evolution->sheet;
  const double elapsed = evolution->now.elapsed, rounding = 1e-9;
  const double landing = ice_forcing_next_record(&evolution->forcing, elapsed, until);
  const double steps_left =
      ceil((1 - rounding) * (landing - elapsed) / longest_step(evolution, err));
  sheet->step = (landing - elapsed) / steps_left;
  if (err->status || ice_forcing_apply(&evolution->forcing, ICE_IN_MID_STEP,
                                       elapsed + sheet->step / 2, sheet, err))
    return err->status;
  sheet->is_first = evolution->steps == 0;
  move_ice(&evolution->sim->system, sheet);
  sheet->is_first = false;

  sheet->trend = evolution->steps ? fmin(sheet->step / evolution->last_step, 2) : 0;
  evolution->now.elapsed = steps_left > 1 ? elapsed + sheet->step : landing;
  evolution->last_step = sheet->step;
  evolution->steps++;
  return update_velocity(evolution, afresh, err);
}

/* What a stretch starts from. The arrays are the back end's. */
typedef struct {
  double *thickness;
  ice_vec2 *velocity, *before;
  double elapsed, steps, last_step;
  ice_solve solve;
} stretch_start;

static stretch_start note_start(const ice_evolution *evolution) {
  const ice_system *system = &evolution->sim->system;
  const ice_sheet *sheet = &evolution->sheet;
  const ice_local count = system->domain->n_nodes;
  return (stretch_start){
      ice_system_upload(system, ice_sheet_values(sheet, ICE_THICKNESS), count, sizeof(double)),
      ice_system_upload(system, sheet->velocity, count, sizeof(ice_vec2)),
      ice_system_upload(system, sheet->before, count, sizeof(ice_vec2)),
      evolution->now.elapsed,
      evolution->steps,
      evolution->last_step,
      evolution->sim->solve};
}

static void go_back(ice_evolution *evolution, const stretch_start *start, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  const ice_system *system = &sim->system;
  ice_sheet *sheet = &evolution->sheet;
  const size_t count = (size_t)system->domain->n_nodes;
  end_stand_in(sim, err);
  system->backend->copy(system->op, ice_sheet_values(sheet, ICE_THICKNESS), start->thickness,
                        count * sizeof(double));
  system->backend->copy(system->op, sim->solve.velocity, start->velocity, count * sizeof(ice_vec2));
  system->backend->copy(system->op, (ice_vec2 *)sheet->before, start->before,
                        count * sizeof(ice_vec2));
  sheet->books =
      ice_system_cleared(system, sheet->books, sheet->n_owned, sizeof(double[ICE_BOOKS]));
  evolution->now.elapsed = start->elapsed;
  evolution->steps = start->steps;
  evolution->last_step = start->last_step;
  evolution->is_solving = false;
  sim->solve.residual = start->solve.residual;
  sim->solve.iterations = start->solve.iterations;
  sim->solve.linear_iterations = start->solve.linear_iterations;
  sim->history.count = 0;
  ice_evolution_resume(evolution, err);
}

/* Returns false if an interrupt cuts it short. */
static bool take_stretch(ice_evolution *evolution, double until, double clock_at_zero,
                         ice_error *err) {
  const ice_deck *deck = &evolution->sim->problem->deck;
  for (int i = 0; i < STEPS_PER_STRETCH && evolution->now.elapsed < until; i++) {
    if (i > 0 && ice_interrupt_is_due(evolution->sim->solve.interrupt)) return false;
    if (take_step(evolution, until, i == 0, err)) break;
    if (evolution->is_solving) return false;
    ice_progress("Year %.6g of %.8g: %s steps, now of %.3g years, after %.1f s",
                 ice_evolution_year(evolution), deck->time.end / deck->year,
                 ice_count((int64_t)evolution->steps).text, evolution->last_step / deck->year,
                 ice_clock() - clock_at_zero);
  }
  /* The solver may have cut its last step short, and converged all the same. */
  return err->status || !ice_interrupt_is_due(evolution->sim->solve.interrupt);
}

ice_status ice_evolution_advance(ice_evolution *evolution, double until, ice_error *err) {
  if (evolution->is_solving) return go_on_solving(evolution, err);
  ice_simulation *sim = evolution->sim;
  const double clock_at_zero = ice_clock() - sim->solve_seconds;
  sim->in_time = true;
  const stretch_start start = note_start(evolution);
  if (!take_stretch(evolution, until, clock_at_zero, err) && evolution->has_gained)
    go_back(evolution, &start, err);
  else
    close_books(evolution, err);
  evolution->has_gained = true;
  ice_system_release(&sim->system, start.thickness);
  ice_system_release(&sim->system, start.velocity);
  ice_system_release(&sim->system, start.before);
  sim->solve_seconds = ice_clock() - clock_at_zero;
  return err->status;
}
