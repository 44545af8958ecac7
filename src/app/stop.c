#include "app/stop.h"

#include "base/clock.h"

#include <math.h>
#include <signal.h>

/* A later reason outranks an earlier one. */
enum { NOTHING, INTERVAL, WALL_LIMIT, BY_SIGUSR1, BY_SIGINT, BY_SIGTERM };

static volatile sig_atomic_t signalled = NOTHING;

static void note_signal(int number) {
  signalled = number == SIGTERM ? BY_SIGTERM : number == SIGINT ? BY_SIGINT : BY_SIGUSR1;
}

void ice_stop_catch_signals(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  action.sa_flags |= (int)SA_RESETHAND;
  sigaction(SIGINT, &action, NULL);
}

ice_schedule ice_schedule_create(double began, double wall_interval, double wall_limit,
                                 double setup_seconds) {
  const double now = ice_clock();
  return (ice_schedule){began,
                        wall_interval,
                        wall_limit,
                        .last_asked = now,
                        .last_saved = now,
                        .save_seconds = setup_seconds};
}

ice_due ice_schedule_ask(ice_schedule *s, const ice_comm *comm) {
  const double now = ice_clock();
  s->longest_stretch = fmax(s->longest_stretch, now - s->last_asked);
  s->last_asked = now;
  const double reserve = 2 * (s->longest_stretch + s->save_seconds) + 0.01 * s->wall_limit;

  int64_t reason = signalled;
  if (!reason && s->wall_limit > 0 && now - s->began + reserve >= s->wall_limit)
    reason = WALL_LIMIT;
  if (!reason && s->wall_interval > 0 && now - s->last_saved >= s->wall_interval) reason = INTERVAL;
  ice_comm_max(comm, &reason, 1);
  static const char *const causes[] = {[WALL_LIMIT] = "checkpoint.wall_limit",
                                       [BY_SIGUSR1] = "SIGUSR1",
                                       [BY_SIGINT] = "SIGINT",
                                       [BY_SIGTERM] = "SIGTERM"};
  return (ice_due){reason != NOTHING, causes[reason]};
}

void ice_schedule_saved(ice_schedule *s) {
  const double now = ice_clock();
  s->save_seconds = now - s->last_asked;
  s->last_asked = s->last_saved = now;
}
