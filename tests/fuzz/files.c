#include "files.h"

#include "base/text.h"
#include "io/common/mapping.h"
#include "setup/problem.h"

#include <sys/mman.h>
#include <unistd.h>

static ice_mapping current;

/* These two replace io/mapping.c, since AddressSanitizer cannot see where a mapped file ends. */
ice_status ice_mapping_open(ice_mapping *mapping, const char *path, ice_error *err) {
  (void)path;
  *mapping = (ice_mapping){ice_duplicate(current.bytes, current.size, 1), current.size};
  return err->status;
}

void ice_mapping_close(ice_mapping *mapping) {
  free((void *)mapping->bytes);
  *mapping = (ice_mapping){0};
}

const char *as_file(const uint8_t *data, size_t size) {
  static int descriptor;
  static char path[32];
  if (!*path) {
    descriptor = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  }
  if (memmem(data, size, "\x89HDF", 4)) return NULL;
  if (ftruncate(descriptor, (off_t)size) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
    abort();
  current = (ice_mapping){(const char *)data, (int64_t)size};
  return path;
}

void load_as_mesh(const uint8_t *data, size_t size, const char *rest_of_deck) {
  const char *path = as_file(data, size);
  if (!path) return;
  char *deck = ice_text_format("mesh.file: %s\n%s", path, rest_of_deck);
  ice_problem problem;
  ice_error err = {0};
  if (!ice_problem_open(&problem, &ice_comm_alone, (ice_request){.input = "a.yaml", .text = deck},
                        &err) &&
      !ice_problem_load_mesh(&problem, &err))
    ice_problem_load_fields(&problem, &err);
  require_success_or_refusal(&err);
  ice_problem_free(&problem);
  free(deck);
}
