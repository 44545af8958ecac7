#include "app/stop.h"

#include "base/clock.h"

#include <math.h>

/* How long a stop waits for the stretch to end, and the least that a run works for [s]. */
static const double GRACE = 2;

const char *ice_cause_name(ice_cause cause) {
  static const char *const names[] = {[ICE_BY_WALL_LIMIT] = "checkpoint.wall_limit",
                                      [ICE_BY_CALLER] = "an interrupt",
                                      [ICE_BY_SIGUSR1] = "SIGUSR1",
                                      [ICE_BY_SIGINT] = "SIGINT",
                                      [ICE_BY_SIGTERM] = "SIGTERM"};
  return names[cause];
}

ice_schedule ice_schedule_create(const ice_comm *comm, ice_stopper stopper, double wall_interval,
                                 double wall_limit, double setup_seconds) {
  const double now = ice_clock();
  return (ice_schedule){comm,
                        stopper,
                        wall_interval,
                        wall_limit,
                        .work_began = now,
                        .last_asked = now,
                        .last_saved = now,
                        .last_unsignalled = now,
                        .save_seconds = setup_seconds};
}

/* When a checkpoint must begin, if it is to be whole within the wall limit. */
static double last_moment(const ice_schedule *s) {
  return s->wall_limit > 0 ? s->stopper.began + 0.99 * s->wall_limit - 2 * s->save_seconds
                           : INFINITY;
}

static bool is_overdue(void *schedule) {
  ice_schedule *s = schedule;
  const double now = ice_clock();
  if (!s->stopper.cause(s->stopper.data)) s->last_unsignalled = now;
  const double deadline =
      fmin(s->last_unsignalled + GRACE, fmax(last_moment(s), s->work_began + GRACE));
  s->is_overdue = s->is_overdue || ice_comm_any(s->comm, now >= deadline);
  return s->is_overdue;
}

ice_interrupt ice_schedule_interrupt(ice_schedule *s) { return (ice_interrupt){is_overdue, s}; }

ice_due ice_schedule_ask(ice_schedule *s) {
  const double now = ice_clock();
  s->longest_batch = fmax(s->longest_batch, now - s->last_asked);
  s->last_asked = now;

  int64_t reason = s->stopper.cause(s->stopper.data);
  if (!reason && now + 2 * s->longest_batch >= last_moment(s)) reason = ICE_BY_WALL_LIMIT;
  if (!reason && s->wall_interval > 0 && now - s->last_saved >= s->wall_interval)
    reason = ICE_BY_INTERVAL;
  ice_comm_max(s->comm, &reason, 1);
  return (ice_due){reason != ICE_NO_CAUSE, ice_cause_name((ice_cause)reason)};
}

void ice_schedule_saved(ice_schedule *s) {
  const double now = ice_clock();
  s->save_seconds = now - s->last_asked;
  s->last_asked = s->last_saved = now;
}
