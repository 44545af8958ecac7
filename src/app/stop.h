/* When a run should write a checkpoint, and when it should stop. */
#ifndef ICE_APP_STOP_H
#define ICE_APP_STOP_H

#include "base/interrupt.h"
#include "comm/comm.h"

/* A later cause outranks an earlier one. The first two stop nothing. */
typedef enum {
  ICE_NO_CAUSE,
  ICE_BY_INTERVAL,
  ICE_BY_WALL_LIMIT,
  ICE_BY_CALLER,
  ICE_BY_SIGUSR1,
  ICE_BY_SIGINT,
  ICE_BY_SIGTERM
} ice_cause;

/* What messages call it; NULL if it stops nothing. */
const char *ice_cause_name(ice_cause cause);

/* What can stop a run from outside. */
typedef struct {
  double began;                   /* the moment from which the wall limit counts */
  ice_cause (*cause)(void *data); /* for which this rank has been asked to stop */
  void *data;
} ice_stopper;

/* Moments are those of ice_clock(). */
typedef struct {
  const ice_comm *comm;
  ice_stopper stopper;
  double wall_interval, wall_limit; /* 0 if not set [s] */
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
ice_schedule ice_schedule_create(const ice_comm *comm, ice_stopper stopper, double wall_interval,
                                 double wall_limit, double setup_seconds);

/* Collective. Ask between the stretches of a solve. All ranks get the same answer. */
ice_due ice_schedule_ask(ice_schedule *schedule);

/* Becomes due once a stop can wait no longer for the stretch to end. */
ice_interrupt ice_schedule_interrupt(ice_schedule *schedule);

/* Notes that a checkpoint has just been written. */
void ice_schedule_saved(ice_schedule *schedule);

#endif
