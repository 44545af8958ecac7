#include "seeds.h"

#include "base/text.h"
#include "deck/deck.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define MESH "mesh.file: m.nc\n"
#define SET(...) ((const char *const[]){__VA_ARGS__, NULL})

static const double year = 31556926;

static const char shelf[] =
    "title: Glaciar Pío XI\n"
    "mesh:\n"
    "  rectangle: {x: [0, length], y: [-10km, 10 km], spacing: length / 100}\n"
    "  refine: 2\n"
    "constants: {ice_density: 0.9 g/cm3, water_density: 1000}\n"
    "define: {drop: slope * x, slope: 1e-3, length: 200 km, inflow: 0.1 km/yr}\n"
    "geometry:\n"
    "  bed: -300 - drop\n"
    "  thickness: {file: my survey.nc, variable: thk, units: km}\n"
    "  surface: bed + thickness * ice_density / water_density\n"
    "  base: auto\n"
    "rheology: {hardness: 190 MPa s^(1/3), strain_rate_floor: 1e-7/yr}\n"
    "friction: {law: schoof, threshold_speed: 300}\n"
    "grounding_line:\n"
    "fixed.vx: nan\n"
    "boundaries:\n"
    "  west: {type: velocity, vx: inflow, vy: y / 1000}\n"
    "  Côte no. 2: &wall {type: free_slip}\n"
    "  7: *wall\n"
    "solver.tolerance: 1E-9\n"
    "solver: {max_iterations: 1e5, tile_size: 128}\n"
    "run: {backend: cpu, cuda_aware_mpi: true, shared_memory_limit: 48 * 1024}\n"
    "output: {file: /data/out.nc, summary: out.json}\n"
    "checkpoint: {wall_interval: 15 min, wall_limit: 1-11:30:00}\n";

static ice_deck load(const char *yaml, const char *const *assignments, const char *stored) {
  ice_deck deck;
  ice_error err = {0};
  keep_text_as_seed("deck", yaml);
  ice_deck_from_text(&deck, "runs/a.yaml", yaml, &err);
  for (; assignments && *assignments && !err.status; assignments++)
    ice_deck_set(&deck, *assignments, &err);
  if (err.status || ice_deck_resolve(&deck, stored, &err)) fail_msg("%s", err.message);
  return deck;
}

static double at_point(const ice_source *source) {
  const double variables[ICE_VARIABLES] = {[ICE_VARIABLE_X] = 5000,
                                           [ICE_VARIABLE_Y] = 2000,
                                           [ICE_VARIABLE_FIELD + ICE_FIELD_BED] = -50,
                                           [ICE_VARIABLE_FIELD + ICE_FIELD_THICKNESS] = 100};
  assert_int_equal(source->kind, ICE_SOURCE_EXPRESSION);
  return ice_program_run(&source->program, variables);
}

static void defaults_fill_what_is_left_out(void **state) {
  (void)state;
  ice_deck deck;
  ice_error err = {0};
  ice_deck_from_mesh(&deck, "data/m.bin");
  assert_int_equal(ice_deck_resolve(&deck, NULL, &err), ICE_OK);
  assert_string_equal(deck.mesh.file, "data/m.bin");
  assert_true(deck.physics.ice_density == 917 && deck.physics.water_density == 1028);
  assert_true(deck.physics.gravity == 9.81 && deck.year == year);
  assert_true(deck.physics.strain_rate_floor == 1e-9 * (1 / year));
  assert_true(deck.physics.speed_floor == 1e-5 * (1 / year));
  assert_true(deck.solver.tolerance == 0 && deck.solver.max_iterations == 1000000);
  assert_true(deck.solver.tile_size == 0 && deck.run.cuda_aware_mpi == ICE_SWITCH_OFF);
  assert_int_equal(deck.fields[ICE_FIELD_GLEN_EXPONENT].kind, ICE_SOURCE_DEFAULT);
  assert_true(deck.fields[ICE_FIELD_GLEN_EXPONENT].number == 3);
  assert_int_equal(deck.fields[ICE_FIELD_BED].kind, ICE_SOURCE_NONE);
  assert_true(!deck.title && !deck.output.file && deck.n_conditions == 0);
  ice_deck_free(&deck);
  ice_deck_free(&deck);
}

static void settings_arrive_in_si(void **state) {
  (void)state;
  ice_deck deck = load(shelf, NULL, NULL);
  assert_string_equal(deck.title, "Glaciar Pío XI");
  assert_true(deck.mesh.rectangle.x[1] == 2e5 && deck.mesh.rectangle.y[0] == -1e4);
  assert_true(deck.mesh.rectangle.spacing == 2000 && deck.mesh.refine == 2 && !deck.mesh.file);
  assert_true(fabs(deck.physics.ice_density - 900) < 1e-12);
  assert_true(deck.physics.strain_rate_floor == 1e-7 * (1 / year));
  assert_int_equal(deck.physics.friction_law, ICE_SCHOOF);
  assert_true(deck.solver.tolerance == 1e-9 && deck.solver.max_iterations == 100000);
  assert_true(deck.run.backend == ICE_BACKEND_CPU && deck.run.cuda_aware_mpi == ICE_SWITCH_ON);
  assert_true(deck.solver.tile_size == 128 && deck.run.shared_memory_limit == 49152);
  assert_string_equal(deck.output.file, "/data/out.nc");
  assert_string_equal(deck.output.summary, "runs/out.json");
  assert_true(deck.checkpoint.wall_interval == 900 && deck.checkpoint.wall_limit == 35.5 * 3600);
  assert_true(ice_deck_sets(&deck, "friction") && ice_deck_sets(&deck, "boundaries.west.vx"));
  assert_false(ice_deck_sets(&deck, "constants.year") || ice_deck_sets(&deck, "fric"));
  ice_deck_free(&deck);
}

static void fields_and_boundaries_have_their_sources(void **state) {
  (void)state;
  ice_deck deck = load(shelf, NULL, NULL);
  const ice_source *fields = deck.fields;
  assert_true(at_point(&fields[ICE_FIELD_BED]) == -305);
  assert_int_equal(fields[ICE_FIELD_BED].program.variables, 1 << ICE_VARIABLE_X);
  assert_string_equal(fields[ICE_FIELD_BED].origin, "runs/a.yaml:8");
  assert_true(fabs(at_point(&fields[ICE_FIELD_SURFACE]) - 40) < 1e-12);
  assert_int_equal(fields[ICE_FIELD_THICKNESS].kind, ICE_SOURCE_FILE);
  assert_string_equal(fields[ICE_FIELD_THICKNESS].file, "runs/my survey.nc");
  assert_string_equal(fields[ICE_FIELD_THICKNESS].variable, "thk");
  assert_string_equal(fields[ICE_FIELD_THICKNESS].units, "km");
  assert_int_equal(fields[ICE_FIELD_BASE].kind, ICE_SOURCE_DERIVED);
  assert_true(fields[ICE_FIELD_GLEN_HARDNESS].number == 1.9e8);
  assert_true(fields[ICE_FIELD_THRESHOLD_SPEED].number == 300 * (1 / year));
  assert_true(fields[ICE_FIELD_FIXED_VX].kind == ICE_SOURCE_NUMBER &&
              isnan(fields[ICE_FIELD_FIXED_VX].number));

  assert_int_equal(deck.n_conditions, 3);
  assert_true(fabs(deck.conditions[0].fixed[0].number * year - 100) < 1e-12);
  assert_true(at_point(&deck.conditions[0].fixed[1]) == 2);
  assert_string_equal(deck.conditions[1].name, "Côte no. 2");
  assert_int_equal(deck.conditions[2].type, ICE_BC_FREE_SLIP);
  ice_deck_free(&deck);
}

static void definitions_hide_fields_and_constants(void **state) {
  (void)state;
  ice_deck deck =
      load(MESH "define: {thickness: 400, gravity: 10, days: 360, rate: 2/yr, ratio: 1/y}\n"
                "constants: {gravity: gravity - 1, year: days * 86400}\n"
                "geometry: {thickness: thickness, bed: -gravity * rate, base: ratio}\n"
                "initial.vx: 1 m/d\n",
           NULL, NULL);
  assert_true(deck.fields[ICE_FIELD_THICKNESS].number == 400 &&
              deck.fields[ICE_FIELD_BED].number == -20);
  assert_true(deck.physics.gravity == 9 && deck.year == 360 * 86400);
  assert_true(at_point(&deck.fields[ICE_FIELD_BASE]) == 1 / 2000.0);
  assert_true(deck.fields[ICE_FIELD_VX].number == 1 / 86400.0);
  ice_deck_free(&deck);
}

static void the_command_line_wins(void **state) {
  (void)state;
  ice_deck deck =
      load(shelf,
           SET("mesh.rectangle.x=[0,100 km]", "geometry.bed=x<0 ? 1 : max(2, 0)",
               "geometry.thickness.variable=h", "geometry.surface={file: s.nc}",
               "boundaries.west.type=front", "boundaries.Côte no. 2={type: velocity, vy: 1}",
               "mesh.refine=1", " mesh.refine = 3 ", "solver.tile_size=auto", "title='a: b'"),
           NULL);
  assert_true(deck.mesh.rectangle.x[1] == 1e5 && deck.mesh.rectangle.spacing == 2000);
  assert_true(at_point(&deck.fields[ICE_FIELD_BED]) == 2);
  assert_string_equal(deck.fields[ICE_FIELD_BED].origin, "--set");
  assert_string_equal(deck.fields[ICE_FIELD_THICKNESS].file, "runs/my survey.nc");
  assert_string_equal(deck.fields[ICE_FIELD_THICKNESS].variable, "h");
  assert_string_equal(deck.fields[ICE_FIELD_SURFACE].file, "s.nc");
  assert_string_equal(deck.fields[ICE_FIELD_SURFACE].variable, "surface");
  assert_true(deck.conditions[0].type == ICE_BC_FRONT && !deck.conditions[0].fixed[0].kind);
  assert_true(deck.n_conditions == 3 && deck.conditions[1].type == ICE_BC_VELOCITY);
  assert_true(deck.mesh.refine == 3 && deck.solver.tile_size == 0);
  assert_string_equal(deck.title, "a: b");
  ice_deck_free(&deck);
}

static void a_later_source_replaces_the_whole_of_an_earlier(void **state) {
  (void)state;
  ice_deck deck = load(shelf, SET("mesh.file=b.nc", "geometry.thickness={file: a.nc}"), NULL);
  char *file = ice_deck_mesh_file(&deck);
  assert_string_equal(file, "b.nc");
  free(file);
  assert_false(ice_deck_sets(&deck, "mesh.rectangle"));
  assert_null(deck.fields[ICE_FIELD_THICKNESS].units);
  ice_deck_free(&deck);

  deck = load(MESH "geometry.bed: {file: a.nc}",
              SET("geometry.bed=2 km", "mesh.rectangle={x: [0, 1], y: [0, 1], spacing: 1}"), NULL);
  assert_null(ice_deck_mesh_file(&deck));
  assert_true(deck.fields[ICE_FIELD_BED].kind == ICE_SOURCE_NUMBER &&
              deck.fields[ICE_FIELD_BED].number == 2000);
  ice_deck_free(&deck);
}

static void a_deck_can_be_made_of_assignments_for_a_given_mesh(void **state) {
  (void)state;
  ice_deck deck;
  ice_error err = {0};
  ice_deck_start(&deck, "options");
  for (const char *const *set =
           SET("boundaries.z.thickness=5", "boundaries.a={type: front, where: x > 0}",
               "boundaries.z.type=free_slip", "mesh.refine=2", "friction.law=budd");
       *set; set++)
    ice_deck_set(&deck, *set, &err);
  deck.mesh.is_given = true;
  if (err.status || ice_deck_resolve(&deck, NULL, &err)) fail_msg("%s", err.message);
  assert_true(!deck.mesh.file && deck.mesh.refine == 2 && deck.n_conditions == 2);
  assert_string_equal(deck.conditions[0].name, "z");
  assert_true(deck.conditions[0].fixed[2].number == 5);

  char *text = ice_deck_text(&deck);
  ice_deck next = load(MESH, NULL, text);
  assert_true(next.stored.is_model && next.physics.friction_law == ICE_BUDD);
  assert_true(next.mesh.refine == 0 && next.n_conditions == 2);
  free(text);
  ice_deck_free(&next);
  ice_deck_free(&deck);

  ice_deck_from_text(&deck, "a.yaml", MESH, &err);
  deck.mesh.is_given = true;
  assert_int_equal(ice_deck_resolve(&deck, NULL, &err), ICE_BAD_INPUT);
  assert_non_null(strstr(err.message, "a.yaml:1: mesh.file: the mesh is also given as arrays"));
  ice_deck_free(&deck);
}

static void only_laws_constants_and_types_are_inherited(void **state) {
  (void)state;
  const char stored[] =
      "constants: {ice_density: 910, gravity: 9.8}\n"
      "friction: {law: budd, interpolate: sqrt, coefficient: 5, new: [1]}\n"
      "solver.tolerance: 0.1\n"
      "time: {end: 5}\n"
      "boundaries: {a: {type: velocity, vx: 1}, b: {type: velocity}, c.type: front}\n";
  ice_deck deck = load(MESH "constants.gravity: 9\nboundaries.a.type: free_slip\n", NULL, stored);
  assert_true(deck.physics.ice_density == 910 && deck.physics.gravity == 9);
  assert_true(deck.physics.friction_law == ICE_BUDD &&
              deck.physics.interpolation == ICE_INTERPOLATE_SQRT);
  assert_true(deck.solver.tolerance == 0 && !deck.fields[ICE_FIELD_FRICTION_COEFFICIENT].kind);
  assert_false(ice_deck_sets(&deck, "friction"));
  const ice_condition *b = &deck.conditions[0], *c = b + 1, *a = b + 2;
  assert_int_equal(deck.n_conditions, 3);
  assert_true(b->inherited && b->type == ICE_BC_VELOCITY && !b->fixed[0].kind);
  assert_true(c->inherited && c->type == ICE_BC_FRONT && !c->replaces_velocity);
  assert_true(!a->inherited && a->type == ICE_BC_FREE_SLIP && a->replaces_velocity);
  ice_deck_free(&deck);
}

static void stored_numbers_keep_their_bits(void **state) {
  (void)state;
  for (int i = 1; i <= 50; i++) {
    char *seed = ice_text_format("define.seed=sqrt(%d)", i);
    ice_deck first =
        load(shelf,
             SET(seed, "constants.year=3e7 + seed", "constants.gravity=seed",
                 "friction.speed_floor=seed / 7", "rheology.strain_rate_floor=1e-9 * seed",
                 "title=a \"b\" \\ #c\n\xe2\x80\xa8 é"),
             NULL);
    char *text = ice_deck_text(&first);
    ice_deck second = load(MESH, i % 2 ? SET("constants.year=360 d") : NULL, text);
    assert_memory_equal(&first.physics, &second.physics, sizeof first.physics);
    assert_true(i % 2 || first.year == second.year);
    assert_string_equal(first.title, second.title);
    assert_string_equal(second.conditions[1].name, "Côte no. 2");
    ice_deck_free(&first);
    ice_deck_free(&second);
    free(text);
    free(seed);
  }
}

static void the_text_of_a_deck_is_that_deck(void **state) {
  (void)state;
  ice_deck first = load(shelf, SET("title=not UTF-8: \xe9"), NULL), second;
  char *text = ice_deck_text(&first);
  assert_non_null(strstr(text, "solver:\n  method: auto\n  tolerance: 1e-09\n"));
  ice_error err = {0};
  if (ice_deck_from_text(&second, "b.yaml", text, &err) || ice_deck_resolve(&second, NULL, &err))
    fail_msg("%s", err.message);
  assert_string_equal(second.title, "not UTF-8: é");
  char *again = ice_deck_text(&second);
  assert_string_equal(strstr(text, "boundaries:"), strstr(again, "boundaries:"));
  assert_memory_equal(&first.mesh, &second.mesh, sizeof first.mesh);
  assert_true(at_point(&second.fields[ICE_FIELD_BED]) == -305);
  assert_string_equal(second.fields[ICE_FIELD_THICKNESS].file, "runs/my survey.nc");
  ice_deck_free(&first);
  ice_deck_free(&second);
  free(text);
  free(again);
}

static void assert_file_loads(const char *bytes, size_t length) {
  char path[] = "deck é XXXXXX";
  const int file = mkstemp(path);
  assert_int_equal(write(file, bytes, length), length);
  close(file);
  ice_deck deck;
  ice_error err = {0};
  ice_deck_from_file(&deck, path, &err);
  remove(path);
  if (err.status || ice_deck_resolve(&deck, NULL, &err)) fail_msg("%s", err.message);
  assert_string_equal(deck.mesh.file, "m.nc");
  assert_int_equal(deck.mesh.refine, 1);
  ice_deck_free(&deck);
}

static void files_load_as_editors_save_them(void **state) {
  (void)state;
  const char narrow[] = "\xef\xbb\xbfmesh:\r\n  file: m.nc\r\n  refine: 1\r\n";
  assert_file_loads(narrow, strlen(narrow));
  char wide[2 * sizeof narrow] = "\xff\xfe";
  size_t length = 2;
  for (const char *at = narrow + 3; *at; at++, length += 2) wide[length] = *at;
  assert_file_loads(wide, length);
}

/* In years since the start. */
static void assert_output_times(const char *yaml, const char *const *assignments,
                                const char *expected) {
  ice_deck deck = load(yaml, assignments, NULL);
  int64_t count = 0;
  double *times = ice_deck_output_times(&deck, &count);
  char *text = NULL;
  for (int64_t i = 0; i < count; i++) ice_text_append(&text, "%s%g", i ? " " : "", times[i] / year);
  assert_string_equal(text, expected);
  free(text);
  free(times);
  ice_deck_free(&deck);
}

static void listed_times_join_the_regular_ones(void **state) {
  (void)state;
  const char *yaml = MESH "define.pause: 2003\n"
                          "time: {start: 2000, end: 2010}\n"
                          "output.times: [2020, 2008, pause + 0.5, 1999, 2008, 2000, 2005]\n";
  assert_output_times(yaml, NULL, "0 3.5 5 8 10");
  assert_output_times(yaml, SET("output.every=5"), "0 3.5 5 8 10");
  assert_output_times(yaml, SET("output.every=4", "time.end=2005"), "0 3.5 4 5");
  assert_output_times(yaml, SET("output.times=2001"), "0 1 10");
  assert_output_times(yaml, SET("output.times=[]", "output.every=30"), "0 10");
  assert_output_times(yaml, SET("time.end=2000"), "0");
  assert_output_times(yaml, SET("time.end=2000.3", "output.every=0.1", "output.times=[2000.2]"),
                      "0 0.1 0.2 0.3");
}

static void a_shorter_run_has_the_first_times_of_a_longer_one(void **state) {
  (void)state;
  const char *yaml = MESH "time: {start: 0.7, end: 3}\noutput: {every: 0.1, times: [1.05, 1.3]}\n";
  const char *const ends[] = {"time.end=1.3", "time.end=1.05", "time.end=0.35 * 3", "time.end=2.8"};
  ice_deck longer = load(yaml, NULL, NULL);
  int64_t count = 0;
  double *all = ice_deck_output_times(&longer, &count);
  for (int i = 0; i < 4; i++) {
    ice_deck shorter = load(yaml, SET(ends[i]), NULL);
    double *times = ice_deck_output_times(&shorter, &count);
    assert_memory_equal(times, all, (size_t)count * sizeof *times);
    free(times);
    ice_deck_free(&shorter);
  }
  free(all);
  ice_deck_free(&longer);
}

static void lists_are_saved_as_they_were_read(void **state) {
  (void)state;
  const char *yaml = MESH "output:\n  times: [0.1, 1/3]\n  fields:\n    - base\n    - is_ice\n";
  ice_deck deck = load(yaml, NULL, NULL);
  char *text = ice_deck_text(&deck);
  ice_deck again = load(text, NULL, NULL), set = load(yaml, SET("output.fields=bed,vx"), NULL);
  assert_string_equal(again.output.fields, "base, is_ice");
  assert_memory_equal(again.output.times.values, deck.output.times.values, 2 * sizeof(double));
  assert_string_equal(set.output.fields, "bed, vx");
  free(text);
  ice_deck_free(&set);
  ice_deck_free(&again);
  ice_deck_free(&deck);
}

static void the_reference_lists_every_field(void **state) {
  (void)state;
  char *page = ice_deck_reference();
  for (int id = 0; id < ICE_FIELDS; id++) assert_non_null(strstr(page, ice_field_table[id].key));
  assert_non_null(strstr(page, "- `constants.gravity` (number, m s-2, above 0; default `9.81`)"));
  free(page);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(defaults_fill_what_is_left_out),
      cmocka_unit_test(settings_arrive_in_si),
      cmocka_unit_test(fields_and_boundaries_have_their_sources),
      cmocka_unit_test(definitions_hide_fields_and_constants),
      cmocka_unit_test(the_command_line_wins),
      cmocka_unit_test(a_later_source_replaces_the_whole_of_an_earlier),
      cmocka_unit_test(a_deck_can_be_made_of_assignments_for_a_given_mesh),
      cmocka_unit_test(only_laws_constants_and_types_are_inherited),
      cmocka_unit_test(stored_numbers_keep_their_bits),
      cmocka_unit_test(the_text_of_a_deck_is_that_deck),
      cmocka_unit_test(files_load_as_editors_save_them),
      cmocka_unit_test(listed_times_join_the_regular_ones),
      cmocka_unit_test(a_shorter_run_has_the_first_times_of_a_longer_one),
      cmocka_unit_test(lists_are_saved_as_they_were_read),
      cmocka_unit_test(the_reference_lists_every_field),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
