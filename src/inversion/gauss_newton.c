#include "inversion/gauss_newton.h"

#include "base/clock.h"
#include "inversion/cost.h"
#include "inversion/direction.h"
#include "inversion/first_guess.h"
#include "inversion/review.h"
#include "state/state.h"

/* In mean ice thicknesses. Smoothing lengths in this range best recover known fields, and best
 * predict observations that were withheld. */
static const double SHORTEST_SMOOTHING = 2, LONGEST_SMOOTHING = 8;

/* The smoothing length seeks to make the prior's cost this share of the misfit's. */
static const double PRIOR_SHARE = 0.06;

/* Where a stretch of work sets out from. */
typedef struct {
  ice_vec2f *controls; /* NULL before the first guess */
  ice_vec2 *velocity;
} origin;

static void restore_velocity(ice_state *state, const origin *from) {
  ice_system_copy(&state->system, state->sheet.velocity, from->velocity,
                  state->domain.n_nodes * sizeof *from->velocity);
}

static void go_back(ice_inversion *inversion, const origin *from, ice_error *err) {
  ice_state *state = inversion->flow->state;
  restore_velocity(state, from);
  if (!from->controls) {
    ice_stress_balance_forget(inversion->flow);
    return;
  }
  ice_system_copy(&state->system, inversion->fit.controls, from->controls,
                  state->domain.n_owned * sizeof *from->controls);
  if (!ice_cost_apply_controls(inversion, err)) ice_cost_measure(inversion, err);
}

static bool is_cut_short(const ice_inversion *inversion, const ice_error *err) {
  return err->status || ice_interrupt_is_due(inversion->flow->solve.interrupt);
}

static void note(ice_inversion *inversion, ice_cost cost) {
  const double year = inversion->deck->year;
  const double row[ICE_FIT_COLUMNS] = {ice_cost_total(inversion, cost), cost.mean * year,
                                       cost.rms * year, inversion->fit.smoothing};
  for (int i = 0; i < ICE_FIT_COLUMNS; i++)
    inversion->record->history[i][inversion->record->steps] = row[i];
}

/* This and the other two stretches return whether they are whole. */
static bool begin(ice_inversion *inversion, ice_error *err) {
  ice_state *state = inversion->flow->state;
  const double given = inversion->deck->inversion.smoothing;
  if (ice_inversion_open(inversion, err)) return false;
  inversion->fit.smoothing = given > 0 ? given : LONGEST_SMOOTHING * inversion->mean_thickness;
  ICE_EACH(&state->system, keep_first_guess, ice_inversion_job(inversion), state->domain.n_nodes);
  if (inversion->guesses_friction && ice_first_guess_friction(inversion, err)) return false;
  ice_state_constrain(state, state->sheet.velocity);
  if (!ice_cost_apply_controls(inversion, err)) ice_cost_solve(inversion, ICE_ROUGH_SOLVE, err);
  if (is_cut_short(inversion, err)) return false;
  note(inversion, ice_cost_measure(inversion, err));
  inversion->stage = ICE_FIT_STEPPING;
  return true;
}

/* Shortens the step until the cost falls. Returns whether it has, and then updates it. */
static bool search_line(ice_inversion *inversion, const origin *from, const ice_vec2f *direction,
                        ice_cost *now, ice_error *err) {
  const int most_trials = inversion->is_careful ? 8 : 1;
  ice_state *state = inversion->flow->state;
  ice_trial trial = {from->controls, direction, inversion->fit.controls, 1};
  for (int i = 0; i < most_trials && !is_cut_short(inversion, err); i++) {
    if (i > 0) {
      trial.length *= 0.4F;
      restore_velocity(state, from);
    }
    ICE_EACH(&state->system, try_controls, &trial, state->domain.n_owned);
    if (ice_cost_apply_controls(inversion, err) || !ice_cost_solve(inversion, ICE_TRIAL_SOLVE, err))
      continue;
    const ice_cost tried = ice_cost_measure(inversion, err);
    if (!(ice_cost_total(inversion, tried) < ice_cost_total(inversion, *now))) continue;
    *now = tried;
    return true;
  }
  return false;
}

/* It shortens only slowly, as the early steps have yet to fit the long waves. */
static double next_smoothing(const ice_inversion *inversion, ice_cost cost) {
  const double now = inversion->fit.smoothing, thickness = inversion->mean_thickness;
  if (inversion->deck->inversion.smoothing > 0) return now;
  const double wanted = now * sqrt(PRIOR_SHARE * cost.data / (now * now * cost.roughness));
  return fmin(fmax(wanted, fmax(0.7 * now, SHORTEST_SMOOTHING * thickness)),
              LONGEST_SMOOTHING * thickness);
}

/* A cost of 0.5 is a misfit of one standard error, below which little is to be gained. */
static bool is_slight(double gain, double cost) { return gain < 0.01 * fmax(cost, 0.5); }

static void accept(ice_inversion *inversion, const origin *from, double before, ice_cost after) {
  ice_fit *fit = &inversion->fit;
  const double total = ice_cost_total(inversion, after);
  const double smoothing = next_smoothing(inversion, after);
  const bool is_quiet =
      is_slight(before - total, total) && fabs(smoothing / fit->smoothing - 1) < 0.05;
  ice_controls_combine(ice_inversion_system(inversion), inversion->last_step, 1, fit->controls, -1,
                       from->controls);
  inversion->quiet_steps = is_quiet ? inversion->quiet_steps + 1 : 0;
  inversion->record->steps++;
  note(inversion, after);
  fit->smoothing = smoothing;
}

/* Rough solves mostly do, but not where a few soft motions of the ice outweigh all else, as those
 * of a shelf can. They then promise more than the whole cost, or a step that does not gain. */
static bool take_step(ice_inversion *inversion, const origin *from, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  ice_cost cost = ice_cost_measure(inversion, err);
  const double before = ice_cost_total(inversion, cost);
  const double possible = inversion->is_careful ? INFINITY : before;
  ice_vec2f *direction = ice_system_allocate(system, sizeof *direction);
  const double promised = ice_direction_find(inversion, possible, direction, err);
  const bool gains = promised <= possible && search_line(inversion, from, direction, &cost, err);
  ice_system_release(system, direction);
  if (is_cut_short(inversion, err)) return false;
  if (gains) {
    accept(inversion, from, before, cost);
    return true;
  }
  go_back(inversion, from, err);
  if (is_slight(promised, before)) {
    inversion->quiet_steps = ICE_QUIET_STEPS;
  } else if (inversion->is_careful) {
    inversion->has_stalled = true;
  } else {
    inversion->is_careful = true;
    if (!err->status) ice_cost_solve(inversion, ICE_ROUGH_SOLVE, err);
    inversion->is_careful = !is_cut_short(inversion, err);
    return inversion->is_careful != 0;
  }
  return true;
}

static bool end(ice_inversion *inversion, ice_error *err) {
  const ice_fit_record *record = inversion->record;
  ice_cost_solve(inversion, ICE_LAST_SOLVE, err);
  if (is_cut_short(inversion, err)) return false;
  inversion->fit.smoothing = record->history[ICE_FIT_SMOOTHING][record->steps];
  note(inversion, ice_cost_measure(inversion, err));
  ice_progress_end(ice_inversion_system(inversion)->comm->log);
  if (err->status || ice_review(inversion, err)) return false;
  ice_inversion_close(inversion);
  inversion->stage = ICE_FIT_DONE;
  return true;
}

static bool do_stretch(ice_inversion *inversion, const origin *from, ice_error *err) {
  if (inversion->stage == ICE_FIT_DUE) return begin(inversion, err);
  const bool is_over = inversion->quiet_steps >= ICE_QUIET_STEPS || inversion->has_stalled ||
                       inversion->record->steps >= inversion->deck->inversion.max_steps;
  return is_over ? end(inversion, err) : take_step(inversion, from, err);
}

ice_status ice_gauss_newton_advance(ice_inversion *inversion, ice_error *err) {
  ice_stress_balance *flow = inversion->flow;
  ice_fit_record *record = inversion->record;
  const ice_system *system = ice_inversion_system(inversion);
  const ice_local count = system->domain->n_nodes;
  const double clock_at_zero = ice_clock() - flow->seconds;
  const origin from = {
      inversion->stage == ICE_FIT_DUE
          ? NULL
          : ice_system_upload(system, inversion->fit.controls, count, sizeof(ice_vec2f)),
      ice_system_upload(system, system->sheet->velocity, count, sizeof(ice_vec2))};
  const ice_solve counts = flow->solve;
  const int64_t linear_solves = record->linear_solves;
  if (!do_stretch(inversion, &from, err) && !err->status) {
    go_back(inversion, &from, err);
    flow->solve.iterations = counts.iterations;
    flow->solve.linear_iterations = counts.linear_iterations;
    record->linear_solves = linear_solves;
  }
  ice_system_release(system, from.controls);
  ice_system_release(system, from.velocity);
  flow->seconds = ice_clock() - clock_at_zero;
  if (err->status)
    ice_progress_end(system->comm->log);
  else if (inversion->stage == ICE_FIT_STEPPING)
    ice_progress(system->comm->log,
                 "Fitting: %" PRId64 " steps, cost %.4g, misfit %.3g m/yr, after %.1f s",
                 record->steps, record->history[ICE_FIT_COST][record->steps],
                 record->history[ICE_FIT_MEAN_MISFIT][record->steps], flow->seconds);
  return err->status;
}

ice_status ice_gauss_newton_resume(ice_inversion *inversion, ice_error *err) {
  ice_stress_balance *flow = inversion->flow;
  if (ice_cost_apply_controls(inversion, err)) return err->status;
  return ice_stress_balance_use(flow, flow->solver, err);
}
