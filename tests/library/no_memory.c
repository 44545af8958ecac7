/* library_no_memory DECK YEAR: fails each line that allocates, one to a run, until a run passes.
 * Prints how many failed, and how many of those were in a parallel region. */
#include "host.h"

#include <omp.h>

enum { MOST_SITES = 4096 };

static const void *sites[MOST_SITES];
static int n_sites, n_in_parallel;
static bool has_failed; /* in this run */

/* The count to pass on, which for a new site is more than any machine has. */
static int64_t spoil(const void *site, int64_t count) {
#pragma omp critical(sites)
  {
    int i = 0;
    while (i < n_sites && sites[i] != site) i++;
    if (i == n_sites && !has_failed) {
      require(n_sites < MOST_SITES);
      sites[n_sites++] = site;
      n_in_parallel += omp_get_level() > 0;
      has_failed = true;
      count = INT64_MAX;
    }
  }
  return count;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_ice_alloc(int64_t count, size_t size);
void *__real_ice_resize(void *memory, int64_t count, size_t size);
void *__real_ice_duplicate(const void *items, int64_t count, size_t size);

void *__wrap_ice_alloc(int64_t count, size_t size) {
  return __real_ice_alloc(spoil(__builtin_return_address(0), count), size);
}

void *__wrap_ice_resize(void *memory, int64_t count, size_t size) {
  return __real_ice_resize(memory, spoil(__builtin_return_address(0), count), size);
}

void *__wrap_ice_duplicate(const void *items, int64_t count, size_t size) {
  return __real_ice_duplicate(items, spoil(__builtin_return_address(0), count), size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

int main(int argc, char **argv) {
  require(argc == 3);
  do {
    has_failed = false;
    icestream_context *context = NULL;
    require(icestream_context_create("cpu", &context) == ICESTREAM_OK);
    const int status = run_deck(context, argv[1], strtod(argv[2], NULL), "out.nc");
    if (has_failed) {
      require(status == ICESTREAM_SYSTEM_FAULT);
      require(omp_get_level() == 0);
      icestream_model *model = NULL;
      require(icestream_model_create(context, argv[1], &model) == ICESTREAM_SYSTEM_FAULT);
      require(strstr(icestream_error(context), "destroy it: out of memory"));
    } else {
      check(context, status);
    }
    icestream_context_destroy(context);
  } while (has_failed);
  printf("%d %d\n", n_sites, n_in_parallel);
  return 0;
}
