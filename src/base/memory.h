/* Host memory.
 *
 * An allocation that fails does not return, but jumps back to the last ice_memory_guard(). A
 * problem's needs are checked before work starts, and Linux overcommits, so that is too rare to be
 * worth a collective check at every call. */
#ifndef ICE_BASE_MEMORY_H
#define ICE_BASE_MEMORY_H

#include "base/error.h"

#include <stdlib.h>

/* Zeroed memory for `count` items, never NULL. Release it with free(). */
void *ice_alloc(int64_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* As realloc(), never NULL. What it adds is not zeroed. */
void *ice_resize(void *memory, int64_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of `count` items, never NULL. */
void *ice_duplicate(const void *items, int64_t count, size_t size) __attribute__((returns_nonnull));

/* As memcpy(), on all threads if there is much to copy. */
void ice_copy_in_parallel(void *to, const void *from, size_t bytes);

/* Runs `work`. Returns false, with a failure, if that ran out of memory. It was then abandoned
 * where it stood, on this rank alone: what it had made is leaked, or unsafe to touch. */
bool ice_memory_guard(ice_status (*work)(void *arguments, ice_error *), void *arguments,
                      ice_error *err);

/* For an allocation by other means that has failed. */
void ice_memory_run_out(size_t bytes_wanted) __attribute__((noreturn));

#endif
