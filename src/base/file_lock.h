/* HDF5 and netCDF-C are seldom built for threads, so a process uses them from one thread at a time.
 * This lock is the library's only global.
 *
 * A thread takes it for each file that it opens. It suspends it while it waits for other ranks,
 * since their threads may have taken their locks in another order. */
#ifndef ICE_BASE_FILE_LOCK_H
#define ICE_BASE_FILE_LOCK_H

#include "base/types.h"

/* These nest. `on_turn` is called just after this thread gains the lock, with true, and just
 * before it lets go, with false. */
void ice_file_lock(void (*on_turn)(bool begins));
void ice_file_unlock(void);

/* Lets go, and returns how often the lock had been taken, which may be 0. */
int ice_file_lock_suspend(void);
void ice_file_lock_resume(int depth);
bool ice_file_lock_try_resume(int depth); /* false, without waiting, if another thread has it */

#define ICE_WITHOUT_FILE_LOCK(call)                                                                \
  do {                                                                                             \
    const int lock_depth = ice_file_lock_suspend();                                                \
    call;                                                                                          \
    ice_file_lock_resume(lock_depth);                                                              \
  } while (0)

#endif
