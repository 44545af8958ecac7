/* What the tests of src/io share: a scratch folder, and checks on numbers and failures. */
#ifndef ICE_TESTS_IO_SUPPORT_H
#define ICE_TESTS_IO_SUPPORT_H

#include "seeds.h"
#include "support.h"

#include "io/input.h"

#include <ftw.h>
#include <unistd.h>

/* Each test runs in a new, empty working directory. */
static inline int enter_scratch(void **state) {
  const char *parent = getenv("TMPDIR");
  char *folder = ice_text_format("%s/icestream-io-XXXXXX", parent ? parent : "/tmp");
  *state = folder;
  return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static inline int leave_scratch(void **state) {
  const int failed = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  free(*state);
  return failed;
}

#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

#define assert_close(value, expected)                                                              \
  if (!(fabs((value) - (expected)) <= 1e-14 * fabs((double)(expected))))                           \
  fail_msg("%s is %.17g, not %.17g", #value, (double)(value), (double)(expected))

static inline void write_bytes(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  fclose(file);
}

/* One rank, whose log keeps the lines of one level. */
static struct {
  int level;
  char *lines;
} heard;

static inline void hear(void *data, int level, const char *text) {
  (void)data;
  if (heard.lines && level == heard.level) ice_text_append(&heard.lines, "%s\n", text);
}

static const ice_comm listener = {.size = 1, .node_size = 1, .log = &(ice_log){hear, NULL}};

static inline void start_listening(ice_log_level level) {
  heard.level = (int)level;
  heard.lines = ice_text_copy("");
}

/* The caller frees what was said. */
static inline char *stop_listening(void) {
  char *said = heard.lines;
  heard.lines = NULL;
  return said;
}

static inline ice_mesh read_mesh(const char *path, double year) {
  ice_mesh mesh;
  ice_error err = {0};
  keep_file_as_seed(path);
  if (ice_mesh_read(&listener, path, (ice_unit_basis){year, 917}, &mesh, &err))
    fail_msg("%s", err.message);
  return mesh;
}

/* The file must be refused, by its name and with `words`, and leave nothing to free. */
static inline void assert_refused(const char *path, const char *words) {
  ice_mesh_header header;
  ice_mesh mesh = {0};
  ice_error err = {0};
  keep_file_as_seed(path);
  if (!ice_mesh_read_header(&ice_comm_alone, path, &header, &err))
    ice_mesh_read(&ice_comm_alone, path, ICE_ANY_BASIS, &mesh, &err);
  free(header.deck);
  assert_contains(err.message, words);
  assert_contains(err.message, path);
  assert_int_equal(err.status, ICE_BAD_INPUT);
  assert_null(mesh.x);
}

/* What reading the header warns of. The caller frees it. */
static inline char *warnings_of(const char *path) {
  ice_mesh_header header;
  ice_error err = {0};
  start_listening(ICE_LOG_WARNING);
  ice_mesh_read_header(&listener, path, &header, &err);
  char *said = stop_listening();
  assert_string_equal(err.message, "");
  free(header.deck);
  return said;
}

#endif
