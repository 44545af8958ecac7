/* Host memory.
 *
 * An allocation that fails does not return, but jumps back to the last ice_memory_guard(). A
 * problem's needs are checked before work starts, and Linux overcommits, so that is too rare to be
 * worth a collective check at every call. */
#ifndef ICE_BASE_MEMORY_H
#define ICE_BASE_MEMORY_H

#include "base/types.h"

#include <setjmp.h>
#include <stdlib.h>

/* Zeroed memory for `count` items, never NULL. Release it with free(). */
void *ice_alloc(int64_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* As realloc(), never NULL. What it adds is not zeroed. */
void *ice_resize(void *memory, int64_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of `count` items, never NULL. */
void *ice_duplicate(const void *items, int64_t count, size_t size) __attribute__((returns_nonnull));

/* As memcpy(), on all threads if there is much to copy. */
void ice_copy_in_parallel(void *to, const void *from, size_t bytes);

/* Has all threads fault the pages of zeroed memory in. */
void ice_touch_in_parallel(void *zeros, size_t bytes);

/* For an allocation by other means that has failed. */
void ice_memory_run_out(size_t bytes_wanted) __attribute__((noreturn));

/* No jump may leave a parallel region, or another library's iterator. So a call in there that
 * allocates goes through this, which sets *shortage if it runs out. Afterwards, outside:
 * if (shortage) ice_memory_run_out(shortage). */
#define ICE_NOTING_SHORTAGE(shortage, call)                                                        \
  do {                                                                                             \
    ice_recovery point;                                                                            \
    ice_recovery_begin(&point);                                                                    \
    if (setjmp(point.place) == 0) (call);                                                          \
    ice_recovery_end(&point, shortage);                                                            \
  } while (0)

/* GCC would warn of the counter of a loop around that, though it never changes within the call. */
#if !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

typedef struct ice_recovery {
  jmp_buf place;
  volatile size_t bytes_wanted;
  struct ice_recovery *outer;
} ice_recovery;

void ice_recovery_begin(ice_recovery *point);
void ice_recovery_end(const ice_recovery *point, size_t *shortage);

#endif
