/* Writing files, reading them back, and comparing them. */
#include "io_strip.h"

#include "io/common/atomic_file.h"
#include "io/common/hdf5_file.h"
#include "io/compare/compare.h"
#include "io/hdf5/direct.h"
#include "io/hdf5/draft.h"
#include "io/issm/outbin.h"

#include <errno.h>
#include <glob.h>
#include <hdf5_hl.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void save(const strip *made, const char *path) {
  ice_error err = {0};
  if (ice_output_write(&made->output, path, &err)) fail_msg("%s", err.message);
  keep_file_as_seed(path);
}

static size_t count_files(void) {
  glob_t found = {0};
  glob("*", 0, NULL, &found);
  const size_t count = found.gl_pathc;
  globfree(&found);
  return count;
}

TEST(a_result_reads_back_as_a_mesh) {
  enum { N = 600000, DECK = 100000 }; /* more than one block; more than 64 kB */
  strip made;
  make_strip(&made, N);
  made.mesh.derived[ICE_FIELD_THICKNESS] = true;
  char *deck = memset(ice_alloc(DECK + 1, 1), '#', DECK);
  made.output.deck = deck;
  save(&made, "a.nc");

  ice_mesh mesh = read_mesh("a.nc", 1);
  assert_memory_equal(mesh.x, made.mesh.x, N * sizeof *mesh.x);
  assert_memory_equal(mesh.triangles, made.mesh.triangles, (N - 2) * sizeof *mesh.triangles);
  assert_close(mesh.fields[ICE_FIELD_THICKNESS].values[N - 1], 99 + N);
  assert_close(mesh.fields[ICE_FIELD_VY].uniform, 4 / year);
  assert_close(mesh.fields[ICE_FIELD_THRESHOLD_SPEED].uniform, 2 / year);
  assert_true(isnan(mesh.fields[ICE_FIELD_FIXED_VX].values[1]));
  assert_true(mesh.derived[ICE_FIELD_THICKNESS] && !mesh.derived[ICE_FIELD_VX]);
  assert_string_equal(mesh.boundaries[0].name, "west");
  assert_int_equal(mesh.boundaries[0].edges[0][1], 1);
  assert_int_equal(mesh.boundaries[1].count, 0);

  ice_mesh_header header;
  assert_int_equal(ice_mesh_read_header(&ice_comm_alone, "a.nc", &header, &(ice_error){0}), ICE_OK);
  assert_string_equal(header.deck, deck);
  assert_int_equal(header.n_node_fields, 4);
  assert_int_equal(header.n_face_fields, 0);
  assert_int_equal(H5Fget_obj_count((hid_t)H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
  free(header.deck);
  free(deck);
  ice_mesh_free(&mesh);
  free_strip(&made);
}

TEST(the_layout_is_in_bare_units) {
  strip made;
  make_strip(&made, 4);
  save(&made, "a.nc");
  const hid_t file = H5Fopen("a.nc", H5F_ACC_RDONLY, H5P_DEFAULT);
  hsize_t shape[2];
  size_t width = 0;
  double values[4];
  H5LTget_dataset_info(file, "vx", shape, NULL, NULL);
  assert_true(shape[0] == 1 && shape[1] == 4);
  H5LTread_dataset_double(file, "vx", values);
  assert_close(values[3], 3);
  H5LTread_dataset_double(file, "glen_exponent", values);
  assert_close(values[1], 3);
  assert_int_equal(H5Aexists_by_name(file, "glen_exponent", "_FillValue", H5P_DEFAULT), 0);
  H5LTget_dataset_info(file, "triangles", shape, NULL, &width);
  assert_int_equal(width, 4);
  assert_close(ice_hdf5_get_number(file, "iterations", 0), 77);
  assert_close(ice_hdf5_get_number(file, "converged", 0), 1);
  H5Fclose(file);
  free_strip(&made);
}

TEST(an_outbin_is_in_si_units) {
  strip made;
  make_strip(&made, 44);
  save(&made, "a.outbin");
  ice_mapping file;
  ice_error err = {0};
  ice_mapping_open(&file, "a.outbin", &err);
  assert_int_equal(file.size, 1663); /* as ISSM's own, for 44 vertices */
  assert_close(ice_load_double(ice_outbin_find(file, "", "Vel", &err).values, 43), 5 / year);
  assert_close(ice_load_double(ice_outbin_find(file, "", "Pressure", &err).values, 1), 909000);
  ice_mapping_close(&file);
  made.output.solution = NULL;
  assert_int_equal(ice_output_write(&made.output, "b.outbin", &err), ICE_BAD_INPUT);
  assert_int_equal(count_files(), 1);
  free_strip(&made);
}

TEST(a_checkpoint_keeps_its_bits) {
  strip made;
  make_strip(&made, 4);
  save(&made, "result.nc");
  const double kept[] = {0.1, -0.0, NAN, 9.9692099683868690e36};
  double values[4], beta = 1.0 / 3;
  memcpy(values, kept, sizeof kept);
  const ice_restart_item items[] = {{"u", ICE_AT_NODES, values, false},
                                    {"beta", ICE_UNIFORM, &beta, false}};
  ice_restart restart = {UINT64_MAX - 1, items, 2};
  made.output.restart = &restart;
  save(&made, "checkpoint.nc");

  memset(values, 0, sizeof values);
  beta = 0;
  ice_run_record record = {0};
  ice_error err = {0}, other = {0}, plain = {0};
  assert_int_equal(ice_restart_read(&made.mesh, "checkpoint.nc", &restart, &record, &err), ICE_OK);
  assert_memory_equal(values, kept, sizeof kept);
  assert_true(beta == 1.0 / 3 && record.iterations == 77 && record.solve_seconds == 1.5);
  restart.fingerprint++;
  ice_restart_read(&made.mesh, "checkpoint.nc", &restart, &record, &other);
  assert_contains(other.message, "another problem");
  ice_restart_read(&made.mesh, "result.nc", &restart, &record, &plain);
  assert_contains(plain.message, "no checkpoint");
  free_strip(&made);
}

TEST(no_room_leaves_the_old_file) {
  strip small, large;
  make_strip(&small, 4);
  make_strip(&large, 50000);
  save(&small, "a.nc");
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000000, usual.rlim_max});
  ice_error hdf5 = {0}, outbin = {0};
  ice_output_write(&large.output, "a.nc", &hdf5);
  ice_output_write(&large.output, "a.outbin", &outbin);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_true(hdf5.status == ICE_SYSTEM_FAULT && outbin.status == ICE_SYSTEM_FAULT);
  assert_int_equal(count_files(), 1);
  ice_mesh mesh = read_mesh("a.nc", 1);
  assert_int_equal(mesh.nodes.total, 4);
  ice_mesh_free(&mesh);
  free_strip(&small);
  free_strip(&large);
}

TEST(follows_links_and_clears_leftovers) {
  strip made;
  make_strip(&made, 4);
  write_bytes("real.nc.partial-2147483647", "x", 1);
  assert_int_equal(symlink("real.nc", "link.nc"), 0);
  save(&made, "link.nc");
  struct stat status;
  assert_true(lstat("link.nc", &status) == 0 && S_ISLNK(status.st_mode));
  assert_true(lstat("real.nc", &status) == 0 && S_ISREG(status.st_mode));
  assert_int_equal(count_files(), 2);
  free_strip(&made);
}

TEST(checks_the_place_and_leaves_nothing) {
  assert_int_equal(ice_atomic_file_check(&ice_comm_alone, "a.nc", &(ice_error){0}), ICE_OK);
  assert_int_equal(ice_atomic_file_check(&ice_comm_alone, "/dev/null", &(ice_error){0}), ICE_OK);
  assert_int_equal(count_files(), 0);
  assert_int_equal(mkfifo("pipe", 0600), 0);
  static const char *const places[] = {"absent/a.nc", "absent/", ".", "", "pipe", "pipe/a.nc"};
  for (int i = 0; i < ICE_COUNT(places); i++)
    assert_int_equal(ice_atomic_file_check(&ice_comm_alone, places[i], &(ice_error){0}),
                     ICE_BAD_INPUT);
}

/* `words` must be in the table or the message. */
static void assert_compares(const char *a, const char *b, double rtol, ice_status expected,
                            const char *words) {
  ice_error err = {0};
  start_listening(ICE_LOG_INFO);
  ice_compare_files(&listener, a, b, rtol, &err);
  char *said = stop_listening();
  ice_text_append(&said, "%s", err.message);
  assert_contains(said, words);
  assert_int_equal(err.status, expected);
  free(said);
}

TEST(compare_measures_and_places_differences) {
  strip made;
  make_strip(&made, 4);
  save(&made, "b.nc");
  save(&made, "b.outbin");
  assert_compares("b.nc", "b.nc", 0, ICE_OK, "fixed_vx");
  assert_compares("b.outbin", "b.nc", 0, ICE_OK, "agree");

  made.solution.vx[3] += 1 / year; /* the velocity's norm is 10 m/yr */
  made.solution.record.converged = false;
  save(&made, "a.nc");
  assert_compares("a.nc", "b.outbin", 0.099, ICE_DIFFERENT,
                  "1.000e-01    DIFFERS  1.000e+00 m/yr at node 3 (x = 30 m, y = 30 m)");
  assert_compares("a.nc", "b.outbin", 0.101, ICE_OK, "a.nc (marked as not converged)");
  assert_compares("a.nc", "b.nc", 0.101, ICE_DIFFERENT, "in whether they converged");

  made.solution.is_ice[1] = 0;
  made.mesh.fields[ICE_FIELD_FIXED_VX].values[2] = 0;
  save(&made, "a.nc");
  assert_compares("a.nc", "b.nc", 0.2, ICE_DIFFERENT, "at face 1 (x = 20 m, y = 20 m)");
  assert_compares("a.nc", "b.nc", 0.2, ICE_DIFFERENT, "converged, is_ice, fixed_vx");

  made.solution.vy[1] = NAN;
  save(&made, "a.outbin");
  assert_compares("a.outbin", "a.outbin", 1, ICE_DIFFERENT, "NaN at node 1");
  free_strip(&made);
}

TEST(compare_refuses_files_that_do_not_match) {
  strip four, five;
  make_strip(&four, 4);
  make_strip(&five, 5);
  save(&four, "four.nc");
  save(&five, "five.outbin");
  four.output.solution = NULL;
  save(&four, "mesh.nc");
  assert_compares("four.nc", "five.outbin", 1, ICE_BAD_INPUT, "has 4 vertices");
  assert_compares("four.nc", "mesh.nc", 1, ICE_BAD_INPUT, "mesh.nc has no velocity");
  assert_compares("mesh.nc", "mesh.nc", 0, ICE_OK, "thickness");
  assert_int_equal(truncate("five.outbin", 200), 0);
  assert_compares("five.outbin", "four.nc", 1, ICE_BAD_INPUT, "truncated");
  free_strip(&four);
  free_strip(&five);
}

/* One thread writes, and four map the file where its file system allows. */
TEST(a_direct_write_fills_just_its_place) {
  enum { N = 3000001, OFFSET = 4099, AFTER = 100, ENTRY = sizeof(int32_t[3]) };
  ice_global *corners = ice_alloc(N, sizeof(ice_global[3]));
  for (int i = 0; i < 3 * N; i++) corners[i] = i;
  const ice_placed_array placed = {{.kind = ICE_CORNERS, .values = corners}, N, ENTRY, OFFSET};
  const size_t size = OFFSET + (size_t)N * ENTRY + AFTER;
  char *expected = memset(ice_alloc((int64_t)size, 1), '#', size),
       *found = ice_duplicate(expected, (int64_t)size, 1);
  for (int32_t i = 0; i < 3 * N; i++) memcpy(expected + OFFSET + i * sizeof i, &i, sizeof i);
  for (int threads = 1; threads <= 4; threads += 3) {
    write_bytes("a", memset(found, '#', size), size);
    assert_int_equal(ice_array_write_directly(&placed, "a", threads), 0);
    FILE *file = fopen("a", "rb");
    assert_int_equal(fread(found, 1, size, file), size);
    fclose(file);
    assert_int_equal(memcmp(found, expected, size), 0);
    assert_int_equal(ice_array_write_directly(&placed, "/dev/full", threads), ENOSPC);
  }
  free(found);
  free(expected);
  free(corners);
}

static ice_draft *begin_draft(const strip *made, const char *path) {
  const ice_solution unsolved = {.record = {"cpu", .method = "pt"}};
  ice_output output = made->output;
  output.solution = &unsolved;
  ice_draft *draft = ice_draft_begin(&output, path);
  assert_non_null(draft);
  return draft;
}

static void assert_same_reals(hid_t a, hid_t b, const char *name, int64_t count) {
  double *values = ice_alloc(2 * count, sizeof *values);
  assert_true(H5LTread_dataset_double(a, name, values) >= 0);
  assert_true(H5LTread_dataset_double(b, name, values + count) >= 0);
  assert_int_equal(memcmp(values, values + count, count * sizeof *values), 0);
  free(values);
}

/* However far its thread has come by the end of the solve. */
TEST(a_draft_ends_as_the_result_would) {
  enum { N = 600000 };
  strip made;
  make_strip(&made, N);
  ice_history_add(&made.solution.record.history, 1, 0.5);
  save(&made, "whole.nc");
  for (int wait = 0; wait < 2; wait++) {
    ice_draft *draft = begin_draft(&made, "a.nc");
    usleep(wait * 300000);
    assert_true(ice_draft_finish(draft, &made.output));
    const hid_t a = H5Fopen("a.nc", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t whole = H5Fopen("whole.nc", H5F_ACC_RDONLY, H5P_DEFAULT);
    const char *names[] = {"x",  "triangles", "thickness", "fixed_vx",
                           "vx", "viscosity", "is_ice",    "convergence/residual"};
    for (int i = 0; i < ICE_COUNT(names); i++)
      assert_same_reals(a, whole, names[i], 3 * (int64_t)N);
    assert_true(ice_hdf5_get_number(a, "iterations", 0) == 77);
    H5Fclose(whole);
    H5Fclose(a);
    assert_int_equal(count_files(), 2);
  }
  free_strip(&made);
}

TEST(a_draft_that_is_not_finished_leaves_the_old_file_alone) {
  strip made;
  make_strip(&made, 600000);
  write_bytes("a.nc", "old", 3);
  ice_draft_abandon(begin_draft(&made, "a.nc"));
  made.solution.record.method = "multilevel";
  assert_false(ice_draft_finish(begin_draft(&made, "a.nc"), &made.output));
  struct stat old;
  assert_int_equal(stat("a.nc", &old), 0);
  assert_int_equal(old.st_size, 3);
  assert_int_equal(count_files(), 1);
  assert_null(ice_draft_begin(&made.output, "/dev/null"));
  assert_null(ice_draft_begin(&made.output, "missing/a.nc"));
  free_strip(&made);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH(a_result_reads_back_as_a_mesh),
      IN_SCRATCH(the_layout_is_in_bare_units),
      IN_SCRATCH(an_outbin_is_in_si_units),
      IN_SCRATCH(a_checkpoint_keeps_its_bits),
      IN_SCRATCH(no_room_leaves_the_old_file),
      IN_SCRATCH(a_direct_write_fills_just_its_place),
      IN_SCRATCH(a_draft_ends_as_the_result_would),
      IN_SCRATCH(a_draft_that_is_not_finished_leaves_the_old_file_alone),
      IN_SCRATCH(follows_links_and_clears_leftovers),
      IN_SCRATCH(checks_the_place_and_leaves_nothing),
      IN_SCRATCH(compare_measures_and_places_differences),
      IN_SCRATCH(compare_refuses_files_that_do_not_match)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
