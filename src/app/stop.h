/* When a run should write a checkpoint, and when it should stop. */
#ifndef ICE_APP_STOP_H
#define ICE_APP_STOP_H

#include "base/interrupt.h"
#include "comm/comm.h"

/* From now on SIGTERM, SIGINT and SIGUSR1 ask for a stop. A second SIGINT ends the program. */
void ice_stop_catch_signals(void);

/* Moments are those of ice_clock(). */
typedef struct {
  const ice_comm *comm;
  double began, wall_interval, wall_limit; /* the last two are 0 if not set [s] */
  double work_began, last_asked, last_saved;
  double last_unsignalled; /* when a poll last found no signal */
  bool is_overdue;
  double longest_batch; /* between two questions [s] */
  double save_seconds;  /* what a checkpoint took, or a guess before the first */
} ice_schedule;

typedef struct {
  bool save;
  const char *stopped_by; /* NULL to go on */
} ice_due;

/* `setup_seconds` stands in for the time that a checkpoint takes, as both move the whole mesh. */
ice_schedule ice_schedule_create(const ice_comm *comm, double began, double wall_interval,
                                 double wall_limit, double setup_seconds);

/* Collective. Ask between the stretches of a solve. All ranks get the same answer. */
ice_due ice_schedule_ask(ice_schedule *schedule);

/* Becomes due once a stop can wait no longer for the stretch to end. */
ice_interrupt ice_schedule_interrupt(ice_schedule *schedule);

/* Notes that a checkpoint has just been written. */
void ice_schedule_saved(ice_schedule *schedule);

#endif
