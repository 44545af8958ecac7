/* The result of a run in time: its steps, a kill, and taking it over after a restart. */
#include "io_strip.h"

#include "io/common/hdf5_file.h"
#include "io/compare/compare.h"
#include "io/issm/outbin.h"
#include "io/output.h"

#include <hdf5_hl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { MOST_STEPS = 64 };

/* A strip whose thickness and base tell the year. */
typedef struct {
  strip made;
  double times[MOST_STEPS];
  ice_diagnostic volume;
  ice_steps steps;
} run;

static void set_year(run *r, double now) {
  ice_mesh *mesh = &r->made.mesh;
  mesh->time = now * year;
  for (ice_global i = 0; i < mesh->nodes.total; i++) {
    mesh->fields[ICE_FIELD_THICKNESS].values[i] = 100 + now + (double)i;
    mesh->fields[ICE_FIELD_BASE].values[i] = -now - (double)i;
  }
  r->volume.value = 1000 + now;
  r->made.solution.record.iterations = 10 * (int64_t)now;
}

static void plan(run *r, double every, int64_t count) {
  for (int64_t i = 0; i < count; i++) r->times[i] = (double)i * every * year;
  r->steps.count = count;
}

/* Years 0 to 4. */
static void make_run(run *r, const char *path, ice_global n_nodes) {
  make_strip(&r->made, n_nodes);
  ice_mesh_new_field(&r->made.mesh, ICE_FIELD_BASE, ICE_AT_NODES);
  r->volume = (ice_diagnostic){.name = "ice_volume", .units = "m3", .ismip6_name = "lim"};
  r->steps = (ice_steps){.path = path,
                         .times = r->times,
                         .varies = {[ICE_FIELD_THICKNESS] = true, [ICE_FIELD_BASE] = true},
                         .diagnostics = &r->volume,
                         .n_diagnostics = 1};
  plan(r, 1, 5);
}

static void begin(run *r, double now, int64_t first) {
  ice_error err = {0};
  set_year(r, now);
  if (ice_steps_begin(&r->steps, &r->made.output, first, &err)) fail_msg("%s", err.message);
}

static void write_at(run *r, int64_t index, double now) {
  ice_error err = {0};
  set_year(r, now);
  if (ice_steps_write(&r->steps, &r->made.output, index, &err)) fail_msg("%s", err.message);
}

static void write_steps(run *r, int64_t first, int64_t end) {
  for (int64_t i = first; i < end; i++) write_at(r, i, (r->steps.start + r->times[i]) / year);
}

/* The first value at each step, as text. The caller frees it. */
static char *series_of(const char *name) {
  const hid_t file = H5Fopen("a.nc", H5F_ACC_RDONLY, H5P_DEFAULT);
  hsize_t shape[2] = {1, 1};
  assert_true(H5LTget_dataset_info(file, name, shape, NULL, NULL) >= 0);
  double *values = ice_alloc((int64_t)(shape[0] * shape[1]), sizeof *values);
  H5LTread_dataset_double(file, name, values);
  H5Fclose(file);
  char *text = NULL;
  for (hsize_t i = 0; i < shape[0]; i++)
    ice_text_append(&text, "%s%.10g", i ? " " : "", values[i * shape[1]]);
  free(values);
  return text;
}

static void assert_series(const char *name, const char *expected) {
  char *text = series_of(name);
  assert_string_equal(text, expected);
  free(text);
}

static void assert_attribute(const char *object, const char *name, const char *expected) {
  const hid_t file = H5Fopen("a.nc", H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t owner = H5Oopen(file, object, H5P_DEFAULT);
  char *text = ice_hdf5_get_text(owner, name);
  if (!text) text = ice_text_format("%g", ice_hdf5_get_number(owner, name, NAN));
  H5Oclose(owner);
  H5Fclose(file);
  assert_string_equal(text, expected);
  free(text);
}

/* The year that the file stands for as a mesh, which must be the same at every node. */
static double year_as_mesh(void) {
  ice_mesh mesh = read_mesh("a.nc", year);
  const double now = mesh.fields[ICE_FIELD_THICKNESS].values[0] - 100;
  for (ice_global i = 0; i < mesh.nodes.total; i++) {
    assert_true(mesh.fields[ICE_FIELD_THICKNESS].values[i] == 100 + now + (double)i);
    assert_true(mesh.fields[ICE_FIELD_BASE].values[i] == -now - (double)i);
  }
  ice_mesh_free(&mesh);
  return now;
}

static ino_t identity(void) {
  struct stat status;
  assert_int_equal(stat("a.nc", &status), 0);
  return status.st_ino;
}

TEST(unfinished_steps_are_marked_and_blank) {
  run r;
  make_run(&r, "a.nc", 5); /* as many nodes as steps, so that shapes cannot tell the axes apart */
  begin(&r, 0, 0);
  assert_refused("a.nc", "has not finished any step");
  write_steps(&r, 0, 3);
  assert_series("step_done", "1 1 1 0 0");
  assert_series("year", "0 1 2 3 4");
  assert_series("time", "0 365 730 1095 1460");
  assert_series("thickness", "100 101 102 nan nan");
  assert_series("vx", "3 3 3 nan nan");
  assert_series("is_ice", "1 1 1 -1 -1");
  assert_series("ice_volume", "1000 1001 1002 nan nan");
  assert_attribute("ice_volume", "ismip6_name", "lim");
  assert_attribute(".", "iterations", "20");
  assert_close(year_as_mesh(), 2);
  free_strip(&r.made);
}

TEST(the_calendar_counts_from_the_first_year) {
  run r;
  make_run(&r, "a.nc", 4);
  r.steps.start = -325000 * year;
  plan(&r, 0.5, 2);
  begin(&r, -325000, 0);
  assert_attribute("time", "units", "days since -325000-01-01 00:00:00");
  plan(&r, 200000, 3);
  begin(&r, -325000, 0);
  write_steps(&r, 0, 3);
  assert_attribute("time", "units", "days since -325000-01-01 00:00:00");
  assert_series("time", "0 73000000 146000000");

  set_year(&r, 2015.5);
  assert_int_equal(ice_output_write(&r.made.output, "a.nc", &(ice_error){0}), ICE_OK);
  assert_attribute("time", "units", "days since 2015-01-01 00:00:00");
  assert_series("time", "182.5");
  assert_series("year", "2015.5");
  free_strip(&r.made);
}

TEST(a_failed_run_ends_on_its_last_state) {
  run r;
  make_run(&r, "a.nc", 4);
  r.steps.chosen = "viscosity";
  begin(&r, 0, 0);
  write_steps(&r, 0, 2);
  write_at(&r, 2, 1.25);
  write_at(&r, 2, 1.25);
  assert_int_equal(ice_steps_cut(&r.steps, &r.made.output, 3, &(ice_error){0}), ICE_OK);
  assert_series("year", "0 1 1.25");
  assert_series("time", "0 365 456.25");
  assert_series("step_done", "1 1 1");
  assert_series("viscosity", "1e+14 1e+14 1e+14");
  assert_close(year_as_mesh(), 1.25);
  free_strip(&r.made);
}

TEST(a_restart_goes_on_in_the_same_file) {
  run r;
  make_run(&r, "a.nc", 4);
  begin(&r, 0, 0);
  write_steps(&r, 0, 4);
  const ino_t before = identity();
  begin(&r, 1.5, 2);
  assert_true(identity() == before);
  assert_series("step_done", "1 1 0 0 0");
  assert_series("thickness", "100 101 nan nan nan");
  assert_series("ice_volume", "1000 1001 nan nan nan");
  write_steps(&r, 2, 5);
  assert_series("base", "-0 -1 -2 -3 -4");
  free_strip(&r.made);
}

TEST(a_restart_with_another_plan_keeps_every_earlier_step) {
  run r;
  make_run(&r, "a.nc", 4);
  begin(&r, 0, 0);
  write_steps(&r, 0, 5);
  plan(&r, 2.5, 4);
  r.steps.chosen = "vx";
  begin(&r, 3, 2);
  assert_series("step_done", "1 1 1 1 0 0");
  write_steps(&r, 2, 4);
  assert_series("year", "0 1 2 3 5 7.5");
  assert_series("thickness", "100 101 102 103 105 107.5");
  assert_series("base", "-0 -1 -2 -3 -5 -7.5");
  assert_series("is_ice", "1 1 1 1 1 1");
  assert_series("ice_volume", "1000 1001 1002 1003 1005 1007.5");
  free_strip(&r.made);
}

TEST(a_field_that_is_not_chosen_follows_the_last_step_through_restarts) {
  run r;
  make_run(&r, "a.nc", 4);
  r.steps.chosen = "is_ice, base_of_nothing";
  begin(&r, 0, 0);
  write_steps(&r, 0, 2);
  assert_series("latest_even/base", "-0 -1 -2 -3");
  assert_close(year_as_mesh(), 1);
  begin(&r, 1.5, 2); /* in place */
  assert_close(year_as_mesh(), 1);
  write_steps(&r, 2, 5);
  begin(&r, 2, 3); /* back past both copies */
  assert_close(year_as_mesh(), 2);
  r.steps.chosen = NULL;
  begin(&r, 2.5, 3);
  write_steps(&r, 3, 4);
  assert_series("base", "nan nan -2 -3 nan");
  free_strip(&r.made);
}

TEST(a_restart_takes_nothing_from_another_problem) {
  run r;
  make_run(&r, "a.nc", 4);
  begin(&r, 0, 0);
  write_steps(&r, 0, 5);
  r.steps.fingerprint = 7;
  ice_error err = {0};
  assert_int_equal(ice_steps_write(&r.steps, &r.made.output, 4, &err), ICE_SYSTEM_FAULT);
  assert_contains(err.message, "removed or replaced");

  start_listening(ICE_LOG_WARNING);
  begin(&r, 2.5, 3);
  char *said = stop_listening();
  assert_contains(said, "a.nc holds no earlier steps");
  write_steps(&r, 3, 5);
  assert_series("thickness", "103 104");
  free(said);
  free_strip(&r.made);
}

TEST(a_restart_does_not_replace_what_it_cannot_read) {
  run r;
  make_run(&r, "a.nc", 4);
  begin(&r, 0, 0);
  write_steps(&r, 0, 2);
  const ino_t before = identity();
  assert_int_equal(truncate("a.nc", 5000), 0);
  ice_error err = {0};
  assert_int_equal(ice_steps_begin(&r.steps, &r.made.output, 2, &err), ICE_BAD_INPUT);
  assert_contains(err.message, "move the file away");
  assert_true(identity() == before);
  free_strip(&r.made);
}

TEST(no_room_for_a_longer_run_leaves_the_shorter_one) {
  run r;
  make_run(&r, "a.nc", 20000);
  begin(&r, 0, 0);
  write_steps(&r, 0, 5);
  plan(&r, 1, MOST_STEPS);
  struct rlimit old;
  getrlimit(RLIMIT_FSIZE, &old);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){10 << 20, old.rlim_max});
  ice_error err = {0};
  ice_steps_begin(&r.steps, &r.made.output, 5, &err);
  setrlimit(RLIMIT_FSIZE, &old);
  assert_contains(err.message, "no room");
  assert_series("thickness", "100 101 102 103 104");
  free_strip(&r.made);
}

TEST(dev_null_discards_the_steps) {
  run r;
  make_run(&r, "/dev/null", 4);
  begin(&r, 1, 2);
  write_steps(&r, 2, 4);
  assert_int_equal(ice_steps_flush(r.steps.path, &ice_comm_alone, &(ice_error){0}), ICE_OK);
  assert_int_equal(ice_steps_cut(&r.steps, &r.made.output, 4, &(ice_error){0}), ICE_OK);
  free_strip(&r.made);
}

/* Through the steps and back to the first, over and over. */
static void write_until_killed(run *r) {
  for (;;) {
    write_steps(r, 1, 5);
    begin(r, 0, 1);
  }
}

TEST(a_kill_at_any_moment_leaves_a_whole_step) {
  run r;
  make_run(&r, "a.nc", 2000);
  uint64_t seed = 1;
  for (int trial = 0; trial < 40; trial++) {
    r.steps.chosen = trial % 2 ? "vx" : NULL;
    begin(&r, 0, 0);
    write_steps(&r, 0, 1);
    const pid_t writer = fork();
    if (writer == 0) write_until_killed(&r);
    assert_true(writer > 0);
    usleep((useconds_t)random_below(&seed, 30000));
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
    const int now = (int)year_as_mesh();
    char expected[] = "1 1 1 1 1";
    for (int step = now + 1; step < 5; step++) expected[2 * (size_t)step] = '0';
    assert_series("step_done", expected);
  }
  free_strip(&r.made);
}

/* The times of its steps, each with the first thickness. The caller frees it. */
static char *outbin_series(void) {
  ice_mapping file;
  assert_int_equal(ice_mapping_open(&file, "a.outbin", &(ice_error){0}), ICE_OK);
  char *text = NULL;
  ice_outbin_record record;
  for (int64_t offset = 0, step = 1; offset < file.size;) {
    assert_true(ice_outbin_next(file, &offset, &record));
    if (strcmp(record.name, "Thickness") != 0) continue;
    assert_int_equal(ice_load_int32(record.values - 16), step++);
    ice_text_append(&text, "%g:%g ", record.time / year, ice_load_double(record.values, 0));
  }
  ice_mapping_close(&file);
  return text;
}

static char *compare_with(const char *other, ice_status expected) {
  ice_error err = {0};
  start_listening(ICE_LOG_INFO);
  ice_compare_files(&listener, "a.outbin", other, 1e-14, &err);
  char *said = stop_listening();
  assert_int_equal(err.status, expected);
  return said;
}

TEST(an_outbin_keeps_its_finished_steps) {
  run r;
  make_run(&r, "a.nc", 100);
  begin(&r, 0, 0);
  write_steps(&r, 0, 3);
  r.steps.path = "a.outbin";
  begin(&r, 0, 0);
  free(compare_with("a.nc", ICE_BAD_INPUT));
  write_steps(&r, 0, 4);
  free(compare_with("a.nc", ICE_DIFFERENT));

  struct stat status;
  stat("a.outbin", &status);
  assert_int_equal(truncate("a.outbin", status.st_size - 1000), 0); /* as a kill would */
  char *said = compare_with("a.nc", ICE_OK);
  assert_contains(said, "A: a.outbin, year 2 (later steps are unfinished)");
  assert_contains(said, "B: a.nc, year 2 (later steps are unfinished)");
  assert_contains(said, "thickness");

  plan(&r, 2.5, 3);
  begin(&r, 1.5, 1);
  write_steps(&r, 1, 3);
  write_steps(&r, 2, 3);
  char *series = outbin_series();
  assert_string_equal(series, "0:100 1:101 2.5:102.5 5:105 ");
  free(series);
  free(said);
  free_strip(&r.made);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH(unfinished_steps_are_marked_and_blank),
      IN_SCRATCH(the_calendar_counts_from_the_first_year),
      IN_SCRATCH(a_failed_run_ends_on_its_last_state),
      IN_SCRATCH(a_restart_goes_on_in_the_same_file),
      IN_SCRATCH(a_restart_with_another_plan_keeps_every_earlier_step),
      IN_SCRATCH(a_field_that_is_not_chosen_follows_the_last_step_through_restarts),
      IN_SCRATCH(a_restart_takes_nothing_from_another_problem),
      IN_SCRATCH(a_restart_does_not_replace_what_it_cannot_read),
      IN_SCRATCH(no_room_for_a_longer_run_leaves_the_shorter_one),
      IN_SCRATCH(dev_null_discards_the_steps),
      IN_SCRATCH(a_kill_at_any_moment_leaves_a_whole_step),
      IN_SCRATCH(an_outbin_keeps_its_finished_steps),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
