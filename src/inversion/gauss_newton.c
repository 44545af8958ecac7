#include "inversion/gauss_newton.h"

#include "base/clock.h"
#include "inversion/direction.h"
#include "inversion/first_guess.h"
#include "inversion/review.h"
#include "state/state.h"

/* In mean ice thicknesses. Smoothing lengths in this range best recover known fields, and best
 * predict observations that were withheld. */
static const double SHORTEST_SMOOTHING = 2, LONGEST_SMOOTHING = 8;

/* The smoothing length seeks to make the prior's cost this share of the misfit's. */
static const double PRIOR_SHARE = 0.06;

/* Makes the fields and the equations those of the controls. */
static ice_status apply_controls(ice_inversion *inversion, ice_error *err) {
  ice_system *system = ice_inversion_system(inversion);
  ice_halo_update(system, &system->halo, inversion->fit.controls, sizeof(ice_vec2f));
  ICE_EACH(system, apply_controls, ice_inversion_job(inversion), system->domain->n_nodes);
  return ice_stress_balance_prepare(inversion->flow, false, err);
}

ice_status ice_gauss_newton_resume(ice_inversion *inversion, ice_error *err) {
  ice_stress_balance *flow = inversion->flow;
  return apply_controls(inversion, err) ? err->status
                                        : ice_stress_balance_use(flow, flow->solver, err);
}

typedef enum { FIRST_SOLVE, TRIAL_SOLVE, LAST_SOLVE } solve_kind;

/* From the state's velocity. All but the last are rough, as those between time steps are. A trial
 * is not worth a long struggle, and its failure is no error. Returns whether it has converged. */
static bool solve(ice_inversion *inversion, solve_kind kind, ice_error *err) {
  enum { MOST_NEWTON_STEPS = 30 };
  const double loosest = 0.01, asked = inversion->deck->solver.tolerance;
  ice_stress_balance *flow = inversion->flow;
  if (flow->pt_stands_in && ice_stress_balance_use(flow, &ice_solver_multilevel, err)) return false;
  const ice_stress_balance usual = *flow;
  flow->is_quiet = true;
  flow->solve.has_aim = false;
  if (kind != LAST_SOLVE) flow->solve.loosest = asked > 0 ? fmin(asked, loosest) : loosest;
  if (kind == TRIAL_SOLVE && flow->solver == &ice_solver_multilevel) {
    flow->may_fall_back = false;
    flow->solve.max_iterations = ice_min(MOST_NEWTON_STEPS, usual.solve.max_iterations);
  }
  if (!ice_stress_balance_begin(flow, true, err)) ice_stress_balance_solve(flow, err);
  if (kind == TRIAL_SOLVE && err->status == ICE_NOT_CONVERGED) *err = (ice_error){0};
  if (flow->solver == &ice_solver_multilevel)
    inversion->record->linear_solves += flow->solve.iterations - usual.solve.iterations;
  flow->is_quiet = usual.is_quiet;
  flow->may_fall_back = usual.may_fall_back;
  flow->solve.tolerance = usual.solve.tolerance;
  flow->solve.loosest = usual.solve.loosest;
  flow->solve.max_iterations = usual.solve.max_iterations;
  return !err->status && ice_stress_balance_has_converged(flow);
}

/* Means over the observed area. */
typedef struct {
  double data;      /* the cost of the misfit */
  double roughness; /* that of the prior, over the square of the smoothing length [m^-2] */
  double mean, rms; /* of the misfit [m s^-1] */
} cost;

static cost measure(ice_inversion *inversion, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  const double area = inversion->observed_area;
  double sums[ICE_SUMS];
  ICE_TALLY(system, measure_misfit, ice_inversion_job(inversion), system->domain->n_owned);
  ice_system_finish(system, sums, err);
  ice_vec2f *image = ice_system_allocate(system, sizeof *image);
  ice_prior_apply(&inversion->prior, inversion->fit.controls, 0.5F, image);
  const double roughness = ice_controls_dot(system, inversion->fit.controls, image, err);
  ice_system_release(system, image);
  return (cost){sums[ICE_SUM_COST] / area, roughness / area, sums[ICE_SUM_MISFIT] / area,
                sqrt(sums[ICE_SUM_MISFIT_SQUARED] / area)};
}

static double total(const ice_inversion *inversion, cost c) {
  return c.data + inversion->fit.smoothing * inversion->fit.smoothing * c.roughness;
}

static void note(ice_inversion *inversion, cost c) {
  const double year = inversion->deck->year;
  const double row[ICE_FIT_COLUMNS] = {total(inversion, c), c.mean * year, c.rms * year,
                                       inversion->fit.smoothing};
  for (int i = 0; i < ICE_FIT_COLUMNS; i++)
    inversion->record->history[i][inversion->record->steps] = row[i];
}

static void begin(ice_inversion *inversion, ice_error *err) {
  ice_state *state = inversion->flow->state;
  const double given = inversion->deck->inversion.smoothing;
  if (ice_inversion_open(inversion, err)) return;
  inversion->fit.smoothing = given > 0 ? given : LONGEST_SMOOTHING * inversion->mean_thickness;
  ICE_EACH(&state->system, keep_first_guess, ice_inversion_job(inversion), state->domain.n_nodes);
  if (inversion->guesses_friction && ice_first_guess_friction(inversion, err)) return;
  ice_state_constrain(state, state->sheet.velocity);
  if (apply_controls(inversion, err) || !solve(inversion, FIRST_SOLVE, err)) return;
  note(inversion, measure(inversion, err));
  inversion->stage = ICE_FIT_STEPPING;
}

/* Where a step sets out from. */
typedef struct {
  ice_vec2f *controls;
  ice_vec2 *velocity;
} origin;

static void restore_velocity(ice_state *state, const origin *from) {
  ice_system_copy(&state->system, state->sheet.velocity, from->velocity,
                  state->domain.n_nodes * sizeof *from->velocity);
}

static void go_back(ice_inversion *inversion, const origin *from, ice_error *err) {
  ice_state *state = inversion->flow->state;
  restore_velocity(state, from);
  ice_system_copy(&state->system, inversion->fit.controls, from->controls,
                  state->domain.n_owned * sizeof *from->controls);
  if (!apply_controls(inversion, err)) measure(inversion, err);
}

/* Shortens the step until the cost falls. Returns whether it has, and then updates it. */
static bool search_line(ice_inversion *inversion, const origin *from, const ice_vec2f *direction,
                        cost *now, ice_error *err) {
  enum { MOST_TRIALS = 8 };
  ice_state *state = inversion->flow->state;
  ice_trial trial = {from->controls, direction, inversion->fit.controls, 1};
  for (int i = 0; i < MOST_TRIALS && !err->status; i++, trial.length *= 0.4F) {
    if (ice_interrupt_is_due(inversion->flow->solve.interrupt)) break;
    ICE_EACH(&state->system, try_controls, &trial, state->domain.n_owned);
    if (i > 0) restore_velocity(state, from);
    if (apply_controls(inversion, err) || !solve(inversion, TRIAL_SOLVE, err)) continue;
    const cost tried = measure(inversion, err);
    if (!(total(inversion, tried) < total(inversion, *now))) continue;
    *now = tried;
    return true;
  }
  return false;
}

/* It shortens only slowly, as the early steps have yet to fit the long waves. */
static double next_smoothing(const ice_inversion *inversion, cost c) {
  const double now = inversion->fit.smoothing, thickness = inversion->mean_thickness;
  if (inversion->deck->inversion.smoothing > 0) return now;
  const double wanted = now * sqrt(PRIOR_SHARE * c.data / (now * now * c.roughness));
  return fmin(fmax(wanted, fmax(0.7 * now, SHORTEST_SMOOTHING * thickness)),
              LONGEST_SMOOTHING * thickness);
}

/* A cost of 0.5 is a misfit of one standard error, below which little is to be gained. */
static void accept(ice_inversion *inversion, const origin *from, cost before, cost after) {
  ice_fit *fit = &inversion->fit;
  const double gain = total(inversion, before) - total(inversion, after);
  const double smoothing = next_smoothing(inversion, after);
  const bool is_quiet = gain < 0.01 * fmax(total(inversion, after), 0.5) &&
                        fabs(smoothing / fit->smoothing - 1) < 0.05;
  ice_controls_combine(ice_inversion_system(inversion), inversion->last_step, 1, fit->controls, -1,
                       from->controls);
  inversion->quiet_steps = is_quiet ? inversion->quiet_steps + 1 : 0;
  inversion->record->steps++;
  note(inversion, after);
  if (inversion->quiet_steps == ICE_QUIET_STEPS ||
      inversion->record->steps >= inversion->deck->inversion.max_steps)
    inversion->stage = ICE_FIT_ENDING;
  fit->smoothing = smoothing;
}

static void take_step(ice_inversion *inversion, const origin *from, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  const cost before = measure(inversion, err);
  cost after = before;
  ice_vec2f *direction = ice_system_allocate(system, sizeof *direction);
  const bool gains = !ice_direction_find(inversion, direction, err) &&
                     search_line(inversion, from, direction, &after, err);
  ice_system_release(system, direction);
  if (err->status || ice_interrupt_is_due(inversion->flow->solve.interrupt)) return;
  if (gains) {
    accept(inversion, from, before, after);
    return;
  }
  go_back(inversion, from, err);
  inversion->quiet_steps = ICE_QUIET_STEPS;
  inversion->stage = ICE_FIT_ENDING;
}

static void end(ice_inversion *inversion, ice_error *err) {
  const ice_fit_record *record = inversion->record;
  if (!solve(inversion, LAST_SOLVE, err) || ice_interrupt_is_due(inversion->flow->solve.interrupt))
    return;
  inversion->fit.smoothing = record->history[ICE_FIT_SMOOTHING][record->steps];
  note(inversion, measure(inversion, err));
  ice_progress_end(ice_inversion_system(inversion)->comm->log);
  if (err->status || ice_review(inversion, err)) return;
  ice_inversion_close(inversion);
  inversion->stage = ICE_FIT_DONE;
}

static void go_on(ice_inversion *inversion, ice_error *err) {
  ice_stress_balance *flow = inversion->flow;
  const ice_state *state = flow->state;
  const ice_system *system = &state->system;
  const ice_local count = state->domain.n_nodes;
  const origin from = {ice_system_upload(system, inversion->fit.controls, count, sizeof(ice_vec2f)),
                       ice_system_upload(system, state->sheet.velocity, count, sizeof(ice_vec2))};
  const ice_solve counts = flow->solve;
  const ice_fit_stage stage = inversion->stage;
  const int64_t steps = inversion->record->steps, solves = inversion->record->linear_solves;
  if (stage == ICE_FIT_STEPPING)
    take_step(inversion, &from, err);
  else
    end(inversion, err);
  if (!err->status && inversion->stage == stage && inversion->record->steps == steps) {
    go_back(inversion, &from, err);
    flow->solve.iterations = counts.iterations;
    flow->solve.linear_iterations = counts.linear_iterations;
    inversion->record->linear_solves = solves;
  }
  ice_system_release(system, from.controls);
  ice_system_release(system, from.velocity);
}

ice_status ice_gauss_newton_advance(ice_inversion *inversion, ice_error *err) {
  ice_stress_balance *flow = inversion->flow;
  const ice_log *log = flow->solve.system->comm->log;
  const ice_fit_record *record = inversion->record;
  const double clock_at_zero = ice_clock() - flow->seconds;
  (inversion->stage == ICE_FIT_DUE ? begin : go_on)(inversion, err);
  flow->seconds = ice_clock() - clock_at_zero;
  if (err->status)
    ice_progress_end(log);
  else if (inversion->stage == ICE_FIT_STEPPING)
    ice_progress(log, "Fitting: %" PRId64 " steps, cost %.4g, misfit %.3g m/yr, after %.1f s",
                 record->steps, record->history[ICE_FIT_COST][record->steps],
                 record->history[ICE_FIT_MEAN_MISFIT][record->steps], flow->seconds);
  return err->status;
}
