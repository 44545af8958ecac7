#include "model/stepping.h"

#include "base/clock.h"
#include "base/text.h"

enum { STEPS_PER_BATCH = 16 };

static const ice_evaluation *calving_rate(ice_model *model, double elapsed) {
  return ice_forcing_expression(&model->forcing, ICE_FIELD_CALVING_RATE, elapsed,
                                model->state.sheet.velocity);
}

/* The longest step that loops have signalled as stable [s]. */
static double stable_step(ice_model *model, ice_error *err) {
  const ice_signals signals = ice_state_read_signals(&model->state);
  ice_model_check_signals(model, signals, err);
  double inverse = 0;
  memcpy(&inverse, &signals.inverse_step, sizeof inverse);
  const double fastest = 1; /* [s^-1] */
  if (!(inverse < fastest))
    ice_fail(
        err, ICE_NOT_CONVERGED,
        "%s, year %.8g: a stable step would be under a second long; %slook for ice that almost "
        "nothing holds, and check the units of the forcing",
        model->problem->deck.path, ice_model_year(model),
        model->front.has_rate ? "bound the calving with calving.max_rate, " : "");
  return 1 / inverse;
}

/* The longest step that is stable, and that follows the forcing [s]. */
static double longest_step(ice_model *model, ice_error *err) {
  const ice_deck *deck = &model->problem->deck;
  ice_transport_limit_step(&model->transport, &model->state);
  if (model->state.sheet.has_front)
    ice_front_limit_step(&model->front, &model->state, calving_rate(model, model->now.elapsed));
  const double usual = (model->dependencies.reads_t ? 0.1 : 10) * deck->year;
  return fmin(stable_step(model, err), deck->time.max_step > 0 ? deck->time.max_step : usual);
}

/* Sets the forcing to that of the middle of a step, and returns the longest that its rates of
 * calving allow [s]. */
static double force_in_mid_step(ice_model *model, double step, ice_error *err) {
  const double middle = model->now.elapsed + step / 2;
  ice_forcing_apply(&model->forcing, ICE_IN_MID_STEP, middle, model->state.sheet.velocity, err);
  bool has_changed = false;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    has_changed |= ice_field_is_of_calving(id) && ice_changes_in_mid_step(&model->dependencies, id);
  if (err->status || !has_changed || !model->front.has_rate) return INFINITY;
  ice_front_find_rates(&model->front, &model->state, calving_rate(model, middle));
  return stable_step(model, err);
}

/* Steps up to an output or a record are of even length, so that none is left tiny. */
static ice_status take_step(ice_model *model, double until, ice_error *err) {
  ice_transport *transport = &model->transport;
  const double elapsed = model->now.elapsed, rounding = 1e-9;
  const double landing = ice_forcing_next_record(&model->forcing, elapsed, until);
  double longest = longest_step(model, err), steps_left = 0, step = 0;
  do {
    if (err->status) return err->status;
    steps_left = ceil((1 - rounding) * (landing - elapsed) / longest);
    step = (landing - elapsed) / steps_left;
    longest = force_in_mid_step(model, step, err);
  } while (err->status || step > 1.2 * longest); /* a rate that rises slowly needs no second try */
  transport->is_first = model->steps == 0;
  if (model->state.sheet.has_front)
    ice_front_step(&model->front, transport, &model->state, step);
  else
    ice_transport_step(transport, &model->state, step);
  transport->trend = model->steps ? fmin(step / model->last_step, 2) : 0;
  model->now.elapsed = steps_left > 1 ? elapsed + step : landing;
  model->last_step = step;
  model->steps++;
  model->stage = ICE_STALE;
  model->velocity_lags = true;
  return ICE_OK;
}

/* Returns false if an interrupt cuts it short. */
static bool take_batch(ice_model *model, double until, double clock_at_zero, ice_error *err) {
  const ice_deck *deck = &model->problem->deck;
  const ice_interrupt interrupt = model->flow.solve.interrupt;
  for (int i = 0; model->batch_steps < STEPS_PER_BATCH && model->now.elapsed < until; i++) {
    if (i > 0 && ice_interrupt_is_due(interrupt)) return false;
    if (take_step(model, until, err)) break;
    model->solves_afresh = model->batch_steps++ == 0;
    if (model->now.elapsed == until) ice_model_close_budget(model, err);
    if (model->now.elapsed == until && model->is_driven) {
      /* Of the sources in mid-step. */
      ice_model_check_signals(model, ice_state_read_signals(&model->state), err);
      break;
    }
    if (err->status || ice_model_solve(model, err)) break;
    if (model->stage != ICE_SOLVED) return false;
    ice_progress(model->problem->comm->log,
                 "Year %.6g of %.8g: %s steps, now of %.3g years, after %.1f s",
                 ice_model_year(model), fmax(deck->time.end, deck->time.start + until) / deck->year,
                 ice_count((int64_t)model->steps).text, model->last_step / deck->year,
                 ice_clock() - clock_at_zero);
  }
  /* The solver may have cut its last step short, and converged all the same. */
  return err->status || !ice_interrupt_is_due(interrupt);
}

/* What a batch starts from. The arrays are the back end's. */
typedef struct {
  double *thickness, *levelset;
  ice_vec2 *velocity, *before;
  ice_mass_budget now;
  double steps, last_step;
  ice_solve solve;
} batch_start;

static batch_start note_start(const ice_model *model) {
  const ice_system *system = &model->state.system;
  const ice_sheet *sheet = &model->state.sheet;
  const ice_local count = system->domain->n_nodes;
  return (batch_start){
      ice_system_upload(system, ice_sheet_values(sheet, ICE_FIELD_THICKNESS), count,
                        sizeof(double)),
      sheet->front_moves ? ice_system_upload(system, ice_levelset_of(sheet), count, sizeof(double))
                         : NULL,
      ice_system_upload(system, sheet->velocity, count, sizeof(ice_vec2)),
      ice_system_upload(system, model->transport.before, count, sizeof(ice_vec2)),
      model->now,
      model->steps,
      model->last_step,
      model->flow.solve};
}

static void go_back(ice_model *model, const batch_start *start, ice_error *err) {
  const ice_system *system = &model->state.system;
  const ice_sheet *sheet = &model->state.sheet;
  const size_t count = (size_t)system->domain->n_nodes;
  ice_system_copy(system, ice_sheet_values(sheet, ICE_FIELD_THICKNESS), start->thickness,
                  count * sizeof(double));
  if (start->levelset)
    ice_system_copy(system, ice_levelset_of(sheet), start->levelset, count * sizeof(double));
  ice_system_copy(system, sheet->velocity, start->velocity, count * sizeof(ice_vec2));
  ice_system_copy(system, model->transport.before, start->before, count * sizeof(ice_vec2));
  model->now = start->now;
  model->steps = start->steps;
  model->last_step = start->last_step;
  model->solves_afresh = false;
  model->flow.solve.residual = start->solve.residual;
  model->flow.solve.iterations = start->solve.iterations;
  model->flow.solve.linear_iterations = start->solve.linear_iterations;
  model->flow.history.count = 0;
  ice_model_resume(model, ICE_SOLVED, err);
}

ice_status ice_model_advance(ice_model *model, double until, ice_error *err) {
  if (model->stage != ICE_SOLVED) {
    ice_model_solve(model, err);
    model->has_progressed |= model->stage == ICE_SOLVED;
    return err->status;
  }
  const double clock_at_zero = ice_clock() - model->flow.seconds;
  model->flow.is_quiet = true;
  const batch_start start = note_start(model);
  model->is_in_batch = true;
  const bool is_whole = take_batch(model, until, clock_at_zero, err);
  model->is_in_batch = false;
  ice_model_close_budget(model, err);
  if (!is_whole && model->has_progressed) go_back(model, &start, err);
  model->has_progressed = true;
  if (!is_whole || !model->is_driven || model->batch_steps == STEPS_PER_BATCH)
    model->batch_steps = 0;
  const void *arrays[] = {start.thickness, start.levelset, start.velocity, start.before};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(&model->state.system, arrays[i]);
  model->flow.seconds = ice_clock() - clock_at_zero;
  return err->status;
}
