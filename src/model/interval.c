#include "model/interval.h"

#include "model/step.h"

typedef struct {
  const ice_snapshot *before;
  double start, until;
  double end;           /* that it may not pass, or infinite */
  ice_stability stable; /* at its start */
  double sure;          /* see ice_interval_report; 0 until it is needed */
  bool is_last_resort;
} interval;

static double longest_interval(const ice_model *model) {
  const ice_deck *deck = &model->problem->deck;
  return deck->time.max_step > 0 ? deck->time.max_step : 10 * deck->year;
}

/* It takes a while to find, and is no longer than a substep. */
static double sure_interval(ice_model *model, interval *span, ice_error *err) {
  if (span->sure == 0)
    span->sure = fmin(fmin(span->stable.substep, ice_step_relaxation_time(model, err)),
                      fmax(longest_interval(model), 10 * model->pace.year));
  return span->sure;
}

static double choose_end(ice_model *model, interval *span, ice_error *err) {
  ice_pace *pace = &model->pace;
  if (pace->interval == 0) pace->interval = sure_interval(model, span, err);
  pace->interval = fmin(pace->interval, longest_interval(model));
  /* A whole number of steps wastes none, or failing that, of substeps. */
  double longest = pace->interval;
  const double unit = longest > 2 * span->stable.step ? span->stable.step : span->stable.substep;
  if (longest > 2 * unit)
    longest = fmin(0.98 * unit * round(longest / unit), longest_interval(model));
  return ice_forced_end(model, ICE_FOR_SOLVES, longest, fmin(span->end, span->until),
                        &pace->interval, err);
}

/* Returns false if the sources fail a step. The next try then ends where that began, or if it was
 * the first, takes a shorter one. */
static bool take_steps(ice_model *model, interval *span, double end, ice_error *err) {
  for (ice_stability stable = span->stable;; stable = ice_step_plan(model, err)) {
    const double from = model->now.elapsed,
                 step = err->status ? 0 : ice_step_take(model, stable, end, err);
    if (err->status) return true;
    const bool is_last =
        model->now.elapsed == end || ice_interrupt_is_due(model->flow.solve.interrupt);
    if (is_last ? ice_model_update(model, err) : ice_model_follow_step(model, err)) return true;
    if (!ice_step_passes(model, step)) {
      if (from > span->start) span->end = from;
      return false;
    }
    if (is_last) return true;
  }
}

/* Sets the pace, and the acceleration. A jump in the forcing tells nothing of either. */
static bool passes(ice_model *model, interval *span, ice_error *err) {
  const ice_system *system = &model->state.system;
  const double length = model->now.elapsed - span->start;
  if (length <= 4 * ice_forcing_instant(&model->forcing, model->now.elapsed)) return true;
  ice_drift job = {model->transport, span->before->arrays[ICE_SNAPSHOT_THICKNESS],
                   span->before->arrays[ICE_SNAPSHOT_VELOCITY], .interval = length};
  job.transport.sheet = model->state.sheet;
  ice_interval_report report = {length, .bend_excess = model->bend_excess[ICE_FOR_SOLVES],
                                .is_forced = model->dependencies.flow_is_forced};
  ICE_GATHER(system, drift, &job, NULL);
  if (ice_system_finish(system, report.sums, err)) return true;
  if (length < 2 * span->stable.substep && ice_pace_is_exceeded(&model->pace, &report))
    report.sure = sure_interval(model, span, err);
  if (err->status) return true;
  job.gain = span->start == 0
                 ? 1 / length
                 : ice_share_of_drift(&report) / fmax(length, model->pace.interval / 2);
  if (!ice_pace_accepts(&model->pace, &report)) return false;
  ICE_EACH(system, revise_acceleration, &job, model->state.domain.n_owned);
  return true;
}

static bool try_interval(ice_model *model, interval *span, ice_error *err) {
  const double end = choose_end(model, span, err);
  if (err->status || !take_steps(model, span, end, err) || err->status) return err->status;
  if (ice_model_solve_roughly(model, err) || model->stage != ICE_SOLVED) return true;
  return passes(model, span, err);
}

/* What goes wrong in a long interval may be the fault of its length, and if not, the run should end
 * when it does go wrong. A solve that fails is dear, so that gets one more try at most. */
static bool deserves_another_try(ice_model *model, interval *span, const ice_error *err) {
  const double length = model->now.elapsed - span->start, short_enough = 0.05 * model->pace.year;
  if (err->status == ICE_BAD_INPUT && length > short_enough) {
    model->pace.interval = length / 4;
    return true;
  }
  if (err->status != ICE_NOT_CONVERGED || span->is_last_resort ||
      length <= fmin(span->stable.substep, short_enough))
    return false;
  span->is_last_resort = true;
  model->pace.interval = fmin(span->stable.substep, short_enough);
  return true;
}

ice_status ice_interval_take(ice_model *model, ice_snapshot *room, double until, ice_error *err) {
  interval span = {room, model->now.elapsed, until, .end = INFINITY};
  ice_snapshot_take(room, model);
  for (;;) {
    ice_transport_damp_ripples(&model->transport, &model->state, model->pace.interval);
    span.stable = ice_step_plan(model, err);
    if (err->status) break;
    if (try_interval(model, &span, err) && !deserves_another_try(model, &span, err)) break;
    *err = (ice_error){0};
    ice_model_settle_warnings(model, false);
    if (ice_snapshot_restore(room, model, err)) break;
  }
  ice_model_settle_warnings(model, true);
  ice_model_close_budget(model, err);
  return err->status;
}
