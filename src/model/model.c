#include "model/model.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "linalg/halo.h"
#include "model/iceberg_removal.h"

enum { STEPS_PER_BATCH = 16 };

ice_status ice_model_plan(ice_model *model, ice_stress_balance *sim, const ice_problem *problem,
                          const ice_processor *processor, ice_error *err) {
  *model = (ice_model){.sim = sim};
  if (!ice_dependencies_find(&model->dependencies, problem, err) &&
      !ice_stress_balance_share_out(sim, problem, processor, err))
    model->room = ice_extent_find(sim, &model->dependencies);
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

ice_status ice_model_start(ice_model *model, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  if (ice_stress_balance_start(sim, err)) return err->status;
  model->transport = ice_transport_create(sim, &model->room);
  model->transport.bed_moves = model->dependencies.varies[ICE_FIELD_BED];
  model->transport.lacks_friction = missing_friction(sim->problem) != NULL;
  ice_extent_free(&model->room);
  if (ice_forcing_create(&model->forcing, sim->problem, &model->dependencies, &sim->system, err))
    return err->status;
  return ice_system_finish(&sim->system, NULL, err);
}

void ice_model_free(ice_model *model) {
  ice_forcing_free(&model->forcing);
  if (model->sim) ice_transport_free(&model->transport, &model->sim->system);
  ice_extent_free(&model->room);
  *model = (ice_model){0};
}

/* What has been signalled on any rank since the last call. */
static ice_signals read_signals(ice_model *model, ice_error *err) {
  const ice_system *system = &model->sim->system;
  ice_transport *transport = &model->transport;
  ice_signals signals = {0};
  system->backend->copy(system->op, &signals, transport->signals, sizeof signals);
  transport->signals = ice_system_cleared(system, transport->signals, 1, sizeof signals);
  ice_comm_max(system->comm, (int64_t *)&signals, sizeof signals / sizeof(int64_t));
  if (signals.invalid)
    ice_forcing_refuse(&model->forcing, (int)signals.invalid - 1, ice_model_year(model), err);
  const ice_problem *problem = model->sim->problem;
  if (signals.needs_friction)
    ice_fail(err, ICE_BAD_INPUT,
             "%s, year %.8g: some ice is now grounded, so its friction.law needs %s; add that",
             problem->deck.path, ice_model_year(model), missing_friction(problem));
  return signals;
}

/* Makes the equations those of the present thickness and time, and guesses at their answer.
 * Returns whether ice may have come loose. */
static bool set_equations(ice_model *model, ice_error *err) {
  ice_system *system = &model->sim->system;
  ice_transport *transport = &model->transport;
  const ice_domain *domain = system->domain;
  const double elapsed = model->now.elapsed;
  if (ice_forcing_apply(&model->forcing, ICE_BEFORE_GEOMETRY, elapsed, transport, err))
    return false;
  ICE_EACH(system, settle_vertex, transport, domain->n_nodes);
  ICE_EACH(system, cover_face, transport, domain->n_faces);
  if (ice_forcing_apply(&model->forcing, ICE_AFTER_GEOMETRY, elapsed, transport, err)) return false;
  ICE_EACH(system, load_vertex, transport, domain->n_owned);
  ice_halo_update(system, &system->halo, transport->cover, sizeof *transport->cover);
  ICE_EACH(system, seek_anchor, transport, domain->n_owned);
  ICE_EACH(system, guess_velocity, transport, domain->n_nodes);
  ice_halo_update(system, &system->halo, transport->guess, sizeof *transport->guess);
  system->backend->prepare(system->op);
  return read_signals(model, err).may_be_loose;
}

/* As for a single solve, the pull of the boundaries on ice at rest stands in for a missing load. */
static ice_status find_scale(ice_model *model, ice_error *err) {
  ice_system *system = &model->sim->system;
  ice_transport *transport = &model->transport;
  double *scale = &model->sim->solve.scale;
  ICE_EACH(system, free_load_squared, transport, transport->n_owned);
  *scale = sqrt(ice_system_sum(system, err));
  if (*scale != 0) return err->status;
  ice_transport at_rest = *transport;
  at_rest.guesses_rest = true;
  ICE_EACH(system, guess_velocity, &at_rest, transport->n_owned);
  ice_halo_update(system, &system->halo, transport->guess, sizeof *transport->guess);
  ice_system_residual(system, transport->guess, scale, NULL, err);
  if (*scale == 0) *scale = 1;
  return err->status;
}

/* After a stall, pt serves for one solve only. */
static void end_stand_in(ice_stress_balance *sim, ice_error *err) {
  if (!sim->pt_stands_in) return;
  const ice_outcome outcome = sim->solve.outcome;
  sim->pt_stands_in = false;
  ice_stress_balance_use(sim, &ice_solver_multilevel, err);
  sim->solve.outcome = outcome;
}

/* Each solve counts its own iterations, and between calls the count is that of the run. */
static ice_status go_on_solving(ice_model *model, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  sim->solve.iterations -= (int64_t)model->earlier_iterations;
  if (!err->status && ice_stress_balance_solve(sim, err) == ICE_NOT_CONVERGED)
    ice_error_prefix(err, "in year %.8g of ", ice_model_year(model));
  sim->solve.iterations += (int64_t)model->earlier_iterations;
  model->transport.velocity = sim->solve.velocity;
  model->is_solving = sim->solve.outcome == ICE_ITERATING;
  if (err->status || model->is_solving) return err->status;
  end_stand_in(sim, err);
  return err->status;
}

static ice_status solve(ice_model *model, bool afresh, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  ice_transport *transport = &model->transport;
  ice_vec2 *spare = (ice_vec2 *)transport->before;
  transport->before = sim->solve.velocity;
  sim->solve.velocity = transport->guess;
  transport->guess = spare;

  model->earlier_iterations = (double)sim->solve.iterations;
  sim->history.count = 0;
  sim->is_bed_checked = false;
  sim->solve.outcome = ICE_ITERATING;
  if (model->steps == 0)
    ice_stress_balance_use(sim, sim->solver, err);
  else
    sim->solver->resume(sim->state, &sim->solve, afresh);
  return go_on_solving(model, err);
}

/* Removing ice can set more adrift. */
static ice_status update_velocity(ice_model *model, bool afresh, ice_error *err) {
  model->sim->solve.outcome = ICE_ITERATING;
  const bool suspect = set_equations(model, err) || model->steps == 0;
  double last_volume = 0;
  while (suspect && !err->status && ice_remove_icebergs(model, &last_volume, err))
    set_equations(model, err);
  if (err->status || find_scale(model, err)) return err->status;
  return solve(model, afresh, err);
}

double ice_model_total(const ice_model *model, int total, ice_error *err) {
  const ice_measurement job = {model->transport, total};
  ICE_EACH(&model->sim->system, measure_vertex, &job, job.transport.n_owned);
  return ice_system_sum(&model->sim->system, err);
}

double ice_model_booked_volume(const ice_model *model, const ice_mass_budget *ledger) {
  double gained = 0;
  for (ice_budget_term book = 0; book < ICE_BUDGET_GROUNDING_LINE; book++)
    gained += ledger->booked[book];
  return model->first_volume + gained;
}

double ice_model_budget_error(const ice_model *model, ice_error *err) {
  return ice_model_total(model, ICE_VOLUME, err) - ice_model_booked_volume(model, &model->now);
}

/* Also after a failed solve, whose state is still written. */
static void close_books(ice_model *model, ice_error *err) {
  ice_transport *transport = &model->transport;
  ice_error fault = {0};
  for (ice_budget_term book = 0; book < ICE_BUDGET_TERMS; book++)
    model->now.booked[book] += ice_model_total(model, (int)book, &fault);
  if (fault.status) ice_fail(err, fault.status, "%s", fault.message);
  transport->books = ice_system_cleared(&model->sim->system, transport->books, transport->n_owned,
                                        sizeof(double[ICE_BUDGET_TERMS]));
  model->sim->removed_volume = 0 - model->now.booked[ICE_BUDGET_ICEBERGS];
}

ice_status ice_model_begin(ice_model *model, ice_error *err) {
  model->transport.velocity = model->sim->solve.velocity;
  model->transport.is_first = true;
  model->first_volume = ice_model_total(model, ICE_VOLUME, err);
  if (!err->status) update_velocity(model, true, err);
  model->has_gained = !model->is_solving;
  close_books(model, err);
  return err->status;
}

/* Expressions saw the velocity before the last. */
ice_status ice_model_resume(ice_model *model, ice_error *err) {
  model->transport.velocity = model->transport.before;
  set_equations(model, err);
  model->transport.velocity = model->sim->solve.velocity;
  model->sim->solve.outcome = model->is_solving ? ICE_ITERATING : ICE_CONVERGED;
  if (model->is_solving && !err->status) find_scale(model, err);
  close_books(model, err);
  return err->status;
}

ice_status ice_model_check_velocity(ice_model *model, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  double residual = 0;
  if (model->is_solving || find_scale(model, err) ||
      ice_system_residual(&sim->system, sim->solve.velocity, &residual, NULL, err))
    return err->status;
  const double rounding = 1e-10;
  if (residual / sim->solve.scale <= 10 * sim->solve.residual + rounding) return ICE_OK;
  model->is_solving = true;
  model->earlier_iterations = (double)sim->solve.iterations;
  if (model->written[0].elapsed == model->now.elapsed) model->written[0] = model->written[1];
  return ice_stress_balance_use(sim, sim->solver, err);
}

/* The longest step that is stable, and that follows the forcing [s]. */
static double longest_step(ice_model *model, ice_error *err) {
  const ice_system *system = &model->sim->system;
  const ice_deck *deck = &model->sim->problem->deck;
  ICE_EACH(system, limit_step_at_face, &model->transport, system->domain->n_faces);
  ICE_EACH(system, limit_step_at_vertex, &model->transport, system->domain->n_owned);
  const ice_signals signals = read_signals(model, err);
  double inverse_step = 0;
  memcpy(&inverse_step, &signals.inverse_step, sizeof inverse_step);
  const double fastest = 1; /* [s^-1] */
  if (!(inverse_step < fastest)) {
    model->sim->solve.outcome = ICE_DIVERGED;
    ice_fail(err, ICE_NOT_CONVERGED,
             "%s, year %.8g: a stable step would be under a second long; look for ice that almost "
             "nothing holds, and check the units of the forcing",
             deck->path, ice_model_year(model));
  }
  const double usual = (model->dependencies.reads_t ? 0.1 : 10) * deck->year;
  return fmin(1 / inverse_step, deck->time.max_step > 0 ? deck->time.max_step : usual);
}

static void move_ice(ice_system *system, ice_transport *transport) {
  double *thickness = ice_transport_values(transport, ICE_FIELD_THICKNESS);
  for (int stage = 0; stage < 2; stage++) {
    transport->flowing = stage ? transport->predicted : thickness;
    ICE_EACH(system, find_slope, transport, transport->n_owned);
    ice_halo_update(system, &system->halo, transport->slopes, sizeof *transport->slopes);
    if (stage)
      ICE_EACH(system, correct_thickness, transport, transport->n_owned);
    else
      ICE_EACH(system, predict_thickness, transport, transport->n_owned);
    ice_halo_update(system, &system->halo, stage ? thickness : transport->predicted,
                    sizeof(double));
  }
}

/* Steps up to an output or a record are of even length, so that none is left tiny. */
static ice_status take_step(ice_model *model, double until, bool afresh, ice_error *err) {
  ice_transport *transport = &model->transport;
  const double elapsed = model->now.elapsed, rounding = 1e-9;
  const double landing = ice_forcing_next_record(&model->forcing, elapsed, until);
  const double steps_left = ceil((1 - rounding) * (landing - elapsed) / longest_step(model, err));
  transport->step = (landing - elapsed) / steps_left;
  if (err->status || ice_forcing_apply(&model->forcing, ICE_IN_MID_STEP,
                                       elapsed + transport->step / 2, transport, err))
    return err->status;
  transport->is_first = model->steps == 0;
  move_ice(&model->sim->system, transport);
  transport->is_first = false;

  transport->trend = model->steps ? fmin(transport->step / model->last_step, 2) : 0;
  model->now.elapsed = steps_left > 1 ? elapsed + transport->step : landing;
  model->last_step = transport->step;
  model->steps++;
  return update_velocity(model, afresh, err);
}

/* What a stretch starts from. The arrays are the back end's. */
typedef struct {
  double *thickness;
  ice_vec2 *velocity, *before;
  double elapsed, steps, last_step;
  ice_solve solve;
} batch_start;

static batch_start note_start(const ice_model *model) {
  const ice_system *system = &model->sim->system;
  const ice_transport *transport = &model->transport;
  const ice_local count = system->domain->n_nodes;
  return (batch_start){ice_system_upload(system,
                                         ice_transport_values(transport, ICE_FIELD_THICKNESS),
                                         count, sizeof(double)),
                       ice_system_upload(system, transport->velocity, count, sizeof(ice_vec2)),
                       ice_system_upload(system, transport->before, count, sizeof(ice_vec2)),
                       model->now.elapsed,
                       model->steps,
                       model->last_step,
                       model->sim->solve};
}

static void go_back(ice_model *model, const batch_start *start, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  const ice_system *system = &sim->system;
  ice_transport *transport = &model->transport;
  const size_t count = (size_t)system->domain->n_nodes;
  end_stand_in(sim, err);
  system->backend->copy(system->op, ice_transport_values(transport, ICE_FIELD_THICKNESS),
                        start->thickness, count * sizeof(double));
  system->backend->copy(system->op, sim->solve.velocity, start->velocity, count * sizeof(ice_vec2));
  system->backend->copy(system->op, (ice_vec2 *)transport->before, start->before,
                        count * sizeof(ice_vec2));
  transport->books = ice_system_cleared(system, transport->books, transport->n_owned,
                                        sizeof(double[ICE_BUDGET_TERMS]));
  model->now.elapsed = start->elapsed;
  model->steps = start->steps;
  model->last_step = start->last_step;
  model->is_solving = false;
  sim->solve.residual = start->solve.residual;
  sim->solve.iterations = start->solve.iterations;
  sim->solve.linear_iterations = start->solve.linear_iterations;
  sim->history.count = 0;
  ice_model_resume(model, err);
}

/* Returns false if an interrupt cuts it short. */
static bool take_batch(ice_model *model, double until, double clock_at_zero, ice_error *err) {
  const ice_deck *deck = &model->sim->problem->deck;
  for (int i = 0; i < STEPS_PER_BATCH && model->now.elapsed < until; i++) {
    if (i > 0 && ice_interrupt_is_due(model->sim->solve.interrupt)) return false;
    if (take_step(model, until, i == 0, err)) break;
    if (model->is_solving) return false;
    ice_progress(model->sim->problem->comm->log,
                 "Year %.6g of %.8g: %s steps, now of %.3g years, after %.1f s",
                 ice_model_year(model), deck->time.end / deck->year,
                 ice_count((int64_t)model->steps).text, model->last_step / deck->year,
                 ice_clock() - clock_at_zero);
  }
  /* The solver may have cut its last step short, and converged all the same. */
  return err->status || !ice_interrupt_is_due(model->sim->solve.interrupt);
}

ice_status ice_model_advance(ice_model *model, double until, ice_error *err) {
  if (model->is_solving) return go_on_solving(model, err);
  ice_stress_balance *sim = model->sim;
  const double clock_at_zero = ice_clock() - sim->solve_seconds;
  sim->in_time = true;
  const batch_start start = note_start(model);
  if (!take_batch(model, until, clock_at_zero, err) && model->has_gained)
    go_back(model, &start, err);
  else
    close_books(model, err);
  model->has_gained = true;
  ice_system_release(&sim->system, start.thickness);
  ice_system_release(&sim->system, start.velocity);
  ice_system_release(&sim->system, start.before);
  sim->solve_seconds = ice_clock() - clock_at_zero;
  return err->status;
}
