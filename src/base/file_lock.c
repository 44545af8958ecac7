#include "base/file_lock.h"

#include <pthread.h>

static pthread_mutex_t file_mutex = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
  int depth;
  void (*on_turn)(bool begins);
} file_turn;

static bool resume(int depth, int (*take)(pthread_mutex_t *)) {
  if (depth == 0) return true;
  if (take(&file_mutex) != 0) return false;
  file_turn.depth = depth;
  file_turn.on_turn(true);
  return true;
}

void ice_file_lock_resume(int depth) { resume(depth, pthread_mutex_lock); }
bool ice_file_lock_try_resume(int depth) { return resume(depth, pthread_mutex_trylock); }

int ice_file_lock_suspend(void) {
  const int depth = file_turn.depth;
  if (depth == 0) return 0;
  file_turn.on_turn(false);
  file_turn.depth = 0;
  pthread_mutex_unlock(&file_mutex);
  return depth;
}

void ice_file_lock(void (*on_turn)(bool begins)) {
  file_turn.on_turn = on_turn;
  if (file_turn.depth)
    file_turn.depth++;
  else
    ice_file_lock_resume(1);
}

void ice_file_unlock(void) {
  if (file_turn.depth > 1)
    file_turn.depth--;
  else
    ice_file_lock_suspend();
}
