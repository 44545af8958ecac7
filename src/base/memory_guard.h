/* Where a failed allocation becomes a failure like any other. */
#ifndef ICE_BASE_MEMORY_GUARD_H
#define ICE_BASE_MEMORY_GUARD_H

#include "base/error.h"

/* Runs `work`. Returns false, with a failure, if that ran out of memory. It was then abandoned
 * where it stood, on this rank alone: what it had made is leaked, or unsafe to touch. */
bool ice_memory_guard(ice_status (*work)(void *arguments, ice_error *), void *arguments,
                      ice_error *err);

#endif
