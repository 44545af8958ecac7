/* The lock is on a hidden file beside the output, since the output itself is replaced by renaming.
 */
#include "app/lock.h"

#include "base/text.h"
#include "io/common/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Returns false if another job has it. Where the file system has no locks, the run goes without. */
static bool try_to_take(ice_lock *lock, const char *file) {
  const int descriptor = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return true;
  const bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat opened, named; /* its last holder may have removed it meanwhile */
  if (is_taken || fstat(descriptor, &opened) != 0 || stat(file, &named) != 0 ||
      opened.st_ino != named.st_ino) {
    close(descriptor);
    return false;
  }
  *lock = (ice_lock){ice_text_copy(file), descriptor};
  return true;
}

ice_status ice_lock_take(ice_lock *lock, const ice_comm *comm, const char *path, ice_error *err) {
  char *target = comm->rank == 0 && !err->status ? ice_atomic_file_target(path) : NULL;
  if (!target) return ice_agree(comm, err);
  char *folder = ice_folder_of(target);
  char *file = ice_text_format("%s.%.200s.lock", folder, ice_file_name(target));
  /* The ranks of a job that has just been killed take a moment to go. */
  const struct timespec pause = {.tv_nsec = 50000000};
  int tries = 20;
  while (tries && !try_to_take(lock, file)) tries--, nanosleep(&pause, NULL);
  if (!tries)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: another job is writing this file; wait for it to end, or give this run another "
             "name with -o",
             path);
  free(file);
  free(folder);
  free(target);
  return ice_agree(comm, err);
}

void ice_lock_release(ice_lock *lock) {
  if (!lock->file) return;
  unlink(lock->file);
  close(lock->descriptor);
  free(lock->file);
  *lock = (ice_lock){0};
}
