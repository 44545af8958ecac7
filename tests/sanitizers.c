/* The settings of the sanitizers, linked into every program of a build that has them. */
#include <stdlib.h>

#pragma GCC visibility push(default) /* for the sanitizers' own libraries to find */

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Their usual exit status, 1, is one that tests expect of `compare` and `verify`. */
const char *__asan_default_options(void) { return "exitcode=99:allocator_may_return_null=1"; }
const char *__ubsan_default_options(void) { return "exitcode=99:print_stacktrace=1"; }

/* Open MPI leaks in plug-ins that it then unloads, so that no suppression can name them. */
int __lsan_is_turned_off(void) { return getenv("OMPI_COMM_WORLD_SIZE") != NULL; }

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
