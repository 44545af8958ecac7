/* library_leaks BACKEND SOLVED_DECK DECK_IN_TIME YEAR REFUSED_DECK: a thousand models must leave
 * nothing behind. LeakSanitizer would not see what HDF5 or the system still holds. */
#include "host.h"

#include <glob.h>
#include <hdf5.h>
#include <malloc.h>

enum { WARM_UP = 100, MODELS = 1000 };

static size_t count_open_files(void) {
  glob_t found;
  require(glob("/proc/self/fd/*", 0, NULL, &found) == 0);
  const size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

static size_t heap_in_use(void) {
#if __GLIBC_PREREQ(2, 33)
  const struct mallinfo2 heap = mallinfo2();
#else
  const struct mallinfo heap = mallinfo();
#endif
  return heap.uordblks + heap.hblkhd;
}

static void live_and_die(int number, char **argv) {
  icestream_context *context = NULL;
  const int status = icestream_context_create(argv[1], &context);
  check(context, status);
  if (number % 10 == 0)
    check(context, run_deck(context, argv[3], strtod(argv[4], NULL), "in-time.nc"));
  else if (number % 10 == 1)
    require(run_deck(context, argv[5], 0, NULL) == ICESTREAM_BAD_INPUT);
  else
    check(context, run_deck(context, argv[2], 0, number % 10 == 2 ? "solved.nc" : NULL));
  icestream_context_destroy(context);
}

int main(int argc, char **argv) {
  require(argc == 6);
  for (int i = 0; i < WARM_UP; i++) live_and_die(i, argv);
  const size_t files = count_open_files(), heap = heap_in_use();
  for (int i = WARM_UP; i < MODELS; i++) live_and_die(i, argv);
  require(count_open_files() == files);
  require(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
  const size_t smallest_block = 32; /* of malloc() [bytes] */
  require(heap_in_use() < heap + smallest_block * (MODELS - WARM_UP));
  return 0;
}
