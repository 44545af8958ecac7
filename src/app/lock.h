/* Keeping a second job off the files of a first. */
#ifndef ICE_APP_LOCK_H
#define ICE_APP_LOCK_H

#include "comm/comm.h"

/* Start it as {0}. */
typedef struct {
  char *file; /* NULL if nothing is held */
  int descriptor;
} ice_lock;

/* Collective. Refuses a path that another job has locked. The system releases the lock when the
 * process ends, however it does. */
ice_status ice_lock_take(ice_lock *lock, const ice_comm *comm, const char *path, ice_error *err);
void ice_lock_release(ice_lock *lock);

#endif
