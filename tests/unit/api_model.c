/* What setting a field does to a model: it must answer as the deck with that field does. The first
 * argument may name a back end. */
#include "support.h"

#include "api/model.h"

enum { NODES = 26 * 6, FACES = 2 * 25 * 5 };
static const double YEAR = 31556926;
static icestream_context *context;

#define OK(call)                                                                                   \
  do {                                                                                             \
    if (call) fail_msg("%s", icestream_error(context));                                            \
  } while (0)
#define MODEL(...) model_of((const char *[]){__VA_ARGS__, NULL})

/* A stream that goes afloat halfway, with more keys and values. */
static icestream_model *model_of(const char *const *more) {
  const char *const stream[] = {
      "mesh.rectangle",
      "{x: [0, 100 km], y: [0, 20 km], spacing: 4 km}",
      "geometry",
      "{bed: -200 - 0.005 * x, thickness: 700 - 0.004 * x}",
      "rheology.hardness",
      "1.9e8",
      "friction.coefficient",
      "3000 * thickness",
      "solver.tolerance",
      "1e-10",
      "boundaries",
      "{west: {type: velocity, vx: 0, vy: 0}, south: {type: free_slip}, north: {type: free_slip}}",
      NULL};
  icestream_model *model = NULL;
  OK(icestream_model_create(context, NULL, &model));
  for (const char *const *at = stream; *at; at += 2) OK(icestream_set_option(model, at[0], at[1]));
  for (const char *const *at = more; *at; at += 2) OK(icestream_set_option(model, at[0], at[1]));
  OK(icestream_setup(model));
  return model;
}

typedef struct {
  double at[FACES];
  icestream_location location;
} field;

static icestream_array array_of(field *f) {
  return (icestream_array){f->at, f->location == ICESTREAM_FACES ? FACES : NODES,
                           .at = f->location};
}

static field get(icestream_model *model, const char *name) {
  icestream_variable variable;
  OK(icestream_describe(model, name, &variable));
  field f = {.location = variable.at};
  OK(icestream_get_field(model, name, array_of(&f)));
  return f;
}

static void set(icestream_model *model, const char *name, field f) {
  OK(icestream_set_field(model, name, array_of(&f)));
}

static field uniform(double value, icestream_location location) {
  field f = {.location = location};
  for (int i = 0; i < FACES; i++) f.at[i] = value;
  return f;
}

static double scalar(icestream_model *model, const char *name) {
  double value = 0;
  OK(icestream_get_scalar(model, name, &value));
  return value;
}

static double difference(icestream_model *a, icestream_model *b, const char *name) {
  const field f = get(a, name), g = get(b, name);
  double most = 0, size = 0;
  for (int i = 0; i < FACES; i++) {
    assert_false(isnan(f.at[i] - g.at[i]));
    most = fmax(most, fabs(f.at[i] - g.at[i])), size = fmax(size, fabs(g.at[i]));
  }
  return most / size;
}

static const struct {
  const char *name, *key, *value;
} changes[] = {{"thickness", "geometry.thickness", "650 - 0.003 * x"},
               {"bed", "geometry.bed", "-150 - 0.006 * x"},
               {"sea_level", "geometry.sea_level", "30"},
               {"ice_levelset", "geometry.ice_levelset", "x - 81e3"},
               {"hardness", "rheology.hardness", "1.5e8 + 100 * x"},
               {"friction_coefficient", "friction.coefficient", "1e6 + 20 * y"},
               {"fixed_vy", "fixed.vy", "0"},
               {"fixed_thickness", "fixed.thickness", "x < 1 ? 800 : nan"}};

TEST(a_field_that_is_set_acts_as_in_a_deck) {
  for (int in_time = 0; in_time < 2; in_time++)
    for (int i = 0; i < ICE_COUNT(changes); i++) {
      const char *key = in_time ? "time.end" : "title";
      icestream_model *model = MODEL(key, "3"),
                      *deck = MODEL(key, "3", changes[i].key, changes[i].value);
      if (difference(model, deck, "vx") < 1e-4 && difference(model, deck, "vy") == 0)
        fail_msg("%s makes no difference", changes[i].name);
      set(model, changes[i].name, get(deck, changes[i].name));
      if (in_time) {
        OK(icestream_advance(model, 3 * YEAR));
        OK(icestream_advance(deck, 3 * YEAR));
        assert_true(fabs(scalar(model, "budget_error")) < 1e-12 * scalar(model, "ice_volume"));
      }
      const char *const results[] = {"vx", "surface", "is_ice", "friction_coefficient"};
      for (int k = 0; k < ICE_COUNT(results); k++)
        if (difference(model, deck, results[k]) > 1e-7)
          fail_msg("%s is off after setting %s, in time: %d", results[k], changes[i].name, in_time);
      icestream_model_destroy(model);
      icestream_model_destroy(deck);
    }
}

TEST(an_expression_follows_a_source_that_is_set) {
  icestream_model *model =
      MODEL("forcing", "{surface_mass_balance: 1, basal_melt: 4 * surface_mass_balance}");
  icestream_model *deck =
      MODEL("forcing", "{surface_mass_balance: 2, basal_melt: 8}", "time.end", "2");
  icestream_array array = array_of((field[]){uniform(2, ICESTREAM_NODES)});
  array.units = ICESTREAM_DECK_UNITS;
  OK(icestream_set_field(model, "surface_mass_balance", array));
  OK(icestream_advance(model, 2 * YEAR));
  OK(icestream_advance(deck, 2 * YEAR));
  assert_true(difference(model, deck, "thickness") < 1e-14);
  assert_true(scalar(model, "basal_melt_flux") < 0);
  icestream_model_destroy(model);
  icestream_model_destroy(deck);
}

TEST(setting_a_field_each_year_costs_no_solve_and_no_bit) {
  icestream_model *model = MODEL("friction.coefficient", "2e6 + y", "output.every", "1");
  icestream_model *deck =
      MODEL("friction.coefficient", "2e6 + y", "time.end", "4", "output.every", "1");
  for (int year = 1; year <= 4; year++) {
    get(model, "base");
    set(model, "friction_coefficient", get(deck, "friction_coefficient"));
    OK(icestream_advance(model, year * YEAR));
  }
  OK(icestream_advance(deck, 4 * YEAR));
  assert_true(difference(model, deck, "vx") == 0 && difference(model, deck, "thickness") == 0);
  assert_true(scalar(model, "iterations") == scalar(deck, "iterations"));
  icestream_model_destroy(model);
  icestream_model_destroy(deck);
}

TEST(an_iceberg_of_one_solve_is_back_for_the_next) {
  icestream_model *model = MODEL("title", "cut"), *whole = MODEL("title", "whole");
  field cut = get(model, "thickness");
  for (int v = 0; v < NODES; v++) cut.at[v] *= v % 26 != 20 && v % 26 != 21;
  set(model, "thickness", cut);
  assert_true(get(model, "vx").at[25] == 0 && scalar(model, "loose_ice_volume") > 0);
  assert_true(get(model, "thickness").at[25] == cut.at[25]);
  set(model, "thickness", get(whole, "thickness"));
  assert_true(difference(model, whole, "vx") < 1e-7 && scalar(model, "loose_ice_volume") == 0);
  icestream_model_destroy(model);
  icestream_model_destroy(whole);
}

static void assert_refused(int status, int expected, const char *cause) {
  assert_int_equal(status, expected);
  assert_contains(icestream_error(context), cause);
}

TEST(a_refusal_leaves_the_model_as_it_was) {
  icestream_model *model = MODEL("time.end", "1"), *twin = MODEL("time.end", "1");
  field bad = uniform(500, ICESTREAM_NODES), of_faces = uniform(500, ICESTREAM_FACES);
  assert_refused(icestream_set_field(model, "surface", array_of(&bad)), ICESTREAM_BAD_INPUT,
                 "flotation");
  assert_refused(icestream_set_field(model, "thicknes", array_of(&bad)), ICESTREAM_BAD_INPUT,
                 "'thickness'");
  assert_refused(icestream_set_field(model, "thickness", array_of(&of_faces)), ICESTREAM_BAD_INPUT,
                 "at the nodes");
  assert_refused(icestream_set_field(model, "glen_exponent", array_of(&of_faces)),
                 ICESTREAM_BAD_INPUT, "units");
  bad.at[7] = -1;
  assert_refused(icestream_set_field(model, "thickness", array_of(&bad)), ICESTREAM_BAD_INPUT,
                 "vertex 7");
  bad.at[7] = NAN;
  assert_refused(icestream_set_field(model, "vx", array_of(&bad)), ICESTREAM_BAD_INPUT, "vertex 7");
  assert_refused(icestream_advance(model, -YEAR), ICESTREAM_BAD_INPUT, "cannot advance");
  assert_true(difference(model, twin, "vx") == 0);
  icestream_model_destroy(model);
  icestream_model_destroy(twin);
}

TEST(a_failed_solve_stays_failed_until_a_field_mends_it) {
  const char *const law[] = {"friction", "{law: tsai, coefficient: 2e6, coulomb: 0.5}",
                             "boundaries.west.type", "stress_free", NULL};
  icestream_model *model = model_of(law), *twin = model_of(law);
  set(model, "friction_coulomb", uniform(1e-4, ICESTREAM_NODES));
  field vx = {.location = ICESTREAM_NODES};
  assert_refused(icestream_solve(model), ICESTREAM_NOT_CONVERGED, "cannot hold");
  assert_refused(icestream_get_field(model, "vx", array_of(&vx)), ICESTREAM_NOT_CONVERGED,
                 "cannot hold");
  set(model, "friction_coulomb", uniform(0.5, ICESTREAM_FACES));
  assert_true(difference(model, twin, "vx") < 1e-7);
  icestream_model_destroy(model);
  icestream_model_destroy(twin);
}

static int counts_down(void *polls) { return --*(int *)polls == 0; }

TEST(an_interrupted_advance_goes_on_to_the_same_bits) {
  icestream_model *twin = MODEL("time", "{end: 2, max_step: 0.1}");
  OK(icestream_advance(twin, 2 * YEAR));
  for (int first = 1; first < 200; first += 66) {
    icestream_model *model = MODEL("time", "{end: 2, max_step: 0.1}");
    OK(icestream_solve(model));
    int polls = first;
    icestream_set_interrupt(context, counts_down, &polls);
    assert_refused(icestream_advance(model, 2 * YEAR), ICESTREAM_INTERRUPTED, "interrupted");
    icestream_set_interrupt(context, NULL, NULL);
    OK(icestream_advance(model, 2 * YEAR));
    assert_true(difference(model, twin, "vx") == 0 && difference(model, twin, "thickness") == 0);
    assert_true(scalar(model, "front_flux") < 0);
    icestream_model_destroy(model);
  }
  icestream_model_destroy(twin);
}

TEST(a_single_solve_has_none_of_the_arrays_of_transport) {
  icestream_model *model = MODEL("title", "once");
  ice_model *inside = &model->instance->model;
  inside->is_driven = false; /* as the command has it */
  OK(icestream_solve(model));
  assert_false(inside->state.has_stencil);
  assert_null(inside->transport.cells);
  assert_null(ice_sheet_values(&inside->state.sheet, ICE_FIELD_SURFACE));
  assert_true(scalar(model, "floating_area") > 0);
  icestream_model_destroy(model);
}

TEST(arrays_on_a_gpu_are_taken_only_there) {
  icestream_model *model = MODEL("title", "device");
  const ice_system *system = &model->instance->model.state.system;
  field hardness = uniform(2e8, ICESTREAM_NODES);
  hardness.at[3] = 3e8;
  icestream_array array = array_of(&hardness);
  array.in = ICESTREAM_DEVICE;
  assert_refused(icestream_set_field(model, "hardness", array), ICESTREAM_BAD_INPUT, "GPU");
  if (system->backend->is_gpu) {
    array.values = ice_system_upload(system, hardness.at, NODES, sizeof(double));
    OK(icestream_set_field(model, "hardness", array));
    assert_memory_equal(get(model, "hardness").at, hardness.at, NODES * sizeof(double));
    OK(icestream_get_field(model, "vx", array));
    ice_system_copy(system, hardness.at, array.values, NODES * sizeof(double));
    assert_memory_equal(get(model, "vx").at, hardness.at, NODES * sizeof(double));
  }
  icestream_model_destroy(model);
}

int main(int argc, char **argv) {
  if (icestream_context_create(argc > 1 ? argv[1] : "auto", &context)) return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_field_that_is_set_acts_as_in_a_deck),
      cmocka_unit_test(an_expression_follows_a_source_that_is_set),
      cmocka_unit_test(setting_a_field_each_year_costs_no_solve_and_no_bit),
      cmocka_unit_test(an_iceberg_of_one_solve_is_back_for_the_next),
      cmocka_unit_test(a_refusal_leaves_the_model_as_it_was),
      cmocka_unit_test(a_failed_solve_stays_failed_until_a_field_mends_it),
      cmocka_unit_test(an_interrupted_advance_goes_on_to_the_same_bits),
      cmocka_unit_test(a_single_solve_has_none_of_the_arrays_of_transport),
      cmocka_unit_test(arrays_on_a_gpu_are_taken_only_there)};
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  icestream_context_destroy(context);
  return failures;
}
