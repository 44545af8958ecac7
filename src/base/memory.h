/* Host memory.
 *
 * Allocation does not return on failure. A problem's needs are checked before work starts, and
 * Linux overcommits, so a null pointer is too rare to be worth a collective check at every call. */
#ifndef ICE_BASE_MEMORY_H
#define ICE_BASE_MEMORY_H

#include "base/types.h"

#include <stdlib.h>

/* Zeroed memory for `count` items, never NULL. Release it with free(). */
void *ice_alloc(int64_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* As realloc(), never NULL. What it adds is not zeroed. */
void *ice_resize(void *memory, int64_t count, size_t size) __attribute__((returns_nonnull));

/* A copy of `count` items, never NULL. */
void *ice_duplicate(const void *items, int64_t count, size_t size) __attribute__((returns_nonnull));

/* As memcpy(), on all threads if there is much to copy. */
void ice_copy_in_parallel(void *to, const void *from, size_t bytes);

/* Sets what a failed allocation calls. It must end the program, on every rank. */
void ice_memory_on_failure(void (*handler)(size_t bytes_wanted));

#endif
