#include "forcing/timing.h"

double ice_forcing_instant(const ice_forcing *forcing, double elapsed) {
  return 1e-13 * (fabs(forcing->problem->deck.time.start) + elapsed) + 1e-4;
}

static bool serves(const ice_forcing *forcing, const ice_forcing_task *task, ice_forcing_use use) {
  const ice_dependencies *dependencies = forcing->dependencies;
  return (use == ICE_FOR_STEPS ? dependencies->feeds_sources : dependencies->feeds_flow)[task->id];
}

static bool reads_t(const ice_forcing_task *task) {
  return task->program && task->program->variables >> ICE_VARIABLE_T & 1;
}

static ice_interval in_years(const ice_forcing *forcing, double from, double to) {
  const ice_deck *deck = &forcing->problem->deck;
  return (ice_interval){(deck->time.start + from) / deck->year,
                        (deck->time.start + to) / deck->year};
}

typedef struct {
  const ice_forcing *forcing;
  const ice_program *program;
  double precision; /* [s] */
  int tries_left;   /* ranges that are too wide can raise false alarms everywhere, as in t < t */
} jump_search;

static ice_program_bounds bound(const jump_search *search, double from, double to) {
  return ice_program_bound(search->program, NULL, ICE_VARIABLE_T,
                           in_years(search->forcing, from, to));
}

/* By bisection, and just after it. Infinite if it finds none. */
static double first_jump(jump_search *search, double from,
                         double to) { /* NOLINT(misc-no-recursion) */
  if (search->tries_left-- <= 0 || !bound(search, from, to).jumps) return INFINITY;
  const double middle = (from + to) / 2;
  if (to - from <= search->precision)
    return bound(search, from, from).choices != bound(search, to, to).choices ? to : INFINITY;
  const double early = first_jump(search, from, middle);
  return isinf(early) ? first_jump(search, middle, to) : early;
}

static double next_jump(const ice_forcing *forcing, const ice_forcing_task *task, double from,
                        double to) {
  if (task->buffer.series.holds) {
    const double record = ice_series_buffer_next_time(&task->buffer, forcing->problem, from, to);
    return record < to ? record : INFINITY;
  }
  jump_search search = {forcing, task->program, ice_forcing_instant(forcing, from) / 16, 1000};
  return reads_t(task) && from < to ? first_jump(&search, from, to) : INFINITY;
}

double ice_forcing_next_landing(const ice_forcing *forcing, ice_forcing_use use, double elapsed,
                                double until) {
  for (const ice_forcing_task *task = forcing->tasks; task < forcing->tasks + forcing->n_tasks;
       task++) {
    if (!serves(forcing, task, use)) continue;
    const double early = ice_forcing_instant(forcing, elapsed),
                 late = ice_forcing_instant(forcing, until);
    if (!task->buffer.series.holds)
      until = ice_series_buffer_next_time(&task->buffer, forcing->problem, elapsed, until);
    if (use == ICE_FOR_STEPS) {
      until = fmin(until, next_jump(forcing, task, elapsed + early, until - late));
      continue;
    }
    const double jump = next_jump(forcing, task, elapsed - early / 2, until + late / 2);
    if (isinf(jump)) continue;
    const double instant = ice_forcing_instant(forcing, jump);
    until = fmin(until, jump - elapsed > 2 * instant ? jump - instant : jump + instant);
  }
  return until;
}

double ice_forcing_bend(ice_forcing *forcing, ice_forcing_use use, double elapsed, double until,
                        ice_error *err) {
  const ice_system *system = forcing->system;
  const ice_sheet *sheet = system->sheet;
  const double margin = 2 * ice_forcing_instant(forcing, until); /* for jumps at its ends */
  double most = 0;
  for (ice_forcing_task *task = forcing->tasks; task < forcing->tasks + forcing->n_tasks; task++) {
    if (!serves(forcing, task, use) || !reads_t(task) || until - elapsed <= 2 * margin) continue;
    ice_forcing_bind_moment(forcing, &task->evaluation, elapsed, sheet->velocity);
    const bool at_faces = forcing->dependencies->location[task->id] == ICE_AT_FACES;
    const ice_gauge job = {
        task->evaluation.bound, task->evaluation.only,
        sheet->corner_start,    at_faces ? sheet->corner : NULL,
        ICE_VARIABLE_T,         in_years(forcing, elapsed + margin, until - margin)};
    ICE_TALLY(system, gauge_bend, &job, sheet->n_owned);
    double sums[ICE_SUMS];
    if (ice_system_finish(system, sums, err)) return 0;
    most = fmax(most, sums[ICE_GAUGE_ERROR] / sums[ICE_GAUGE_SIZE]);
  }
  return most;
}
