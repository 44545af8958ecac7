/* ISSM models, marshalled here: a square with five vertices and three triangles. */
#include "io_support.h"

#include "io/issm/read.h"

#include <sys/stat.h>

#define VALUES(...) ((const double[]){__VA_ARGS__})
enum { PER_VERTEX = 1, PER_TRIANGLE = 2 };
static const char path[] = "model.bin";

static void put_heading(FILE *file, const char *name, int32_t code, int64_t payload) {
  const int32_t length = (int32_t)strlen(name) + 3;
  const int64_t size = payload + 4;
  fwrite(&length, sizeof length, 1, file);
  fprintf(file, "md.%s", name);
  fwrite(&size, sizeof size, 1, file);
  fwrite(&code, sizeof code, 1, file);
}

static void put_integer(FILE *file, const char *name, int32_t value) {
  put_heading(file, name, 2, sizeof value);
  fwrite(&value, sizeof value, 1, file);
}

static void put_real(FILE *file, const char *name, double value) {
  put_heading(file, name, 3, sizeof value);
  fwrite(&value, sizeof value, 1, file);
}

static void put_text(FILE *file, const char *name, const char *text) {
  const int32_t length = (int32_t)strlen(text);
  put_heading(file, name, 4, 4 + length);
  fwrite(&length, sizeof length, 1, file);
  fputs(text, file);
}

static void put_matrix(FILE *file, const char *name, int32_t layout, int32_t rows, int32_t columns,
                       const double *values) {
  const int32_t shape[] = {layout, rows, columns};
  const int64_t count = (int64_t)rows * columns;
  put_heading(file, name, 7, 12 + 8 * count);
  fwrite(shape, sizeof shape, 1, file);
  fwrite(values, 8, (size_t)count, file);
}

static void put_uniform(FILE *file, const char *name, double value) {
  put_matrix(file, name, PER_VERTEX, 1, 1, &value);
}

/* The first record of a name counts, so a test puts its own between these two calls. */
static FILE *begin_model(void) { return fopen(path, "wb"); }

static void end_model(FILE *file) {
  put_text(file, "mesh.domain_type", "Domain2Dhorizontal");
  put_text(file, "mesh.elementtype", "Tria");
  put_text(file, "flowequation.fe_SSA", "P1");
  put_integer(file, "mesh.numberofvertices", 5);
  put_integer(file, "mesh.numberofelements", 3);
  put_matrix(file, "mesh.x", PER_VERTEX, 5, 1, VALUES(0, 5, 10, 10, 0));
  put_matrix(file, "mesh.y", PER_VERTEX, 5, 1, VALUES(0, 0, 0, 10, 10));
  put_matrix(file, "mesh.elements", PER_TRIANGLE, 3, 3, VALUES(1, 2, 5, 2, 4, 5, 2, 3, 4));
  put_matrix(file, "geometry.thickness", PER_VERTEX, 5, 1, VALUES(100, 200, 300, 400, 500));
  put_uniform(file, "geometry.base", -50);
  put_uniform(file, "geometry.surface", 50);
  put_uniform(file, "mask.ice_levelset", -1);
  put_uniform(file, "mask.groundedice_levelset", 7);
  put_uniform(file, "materials.rheology_B", 1e8);
  put_matrix(file, "materials.rheology_n", PER_TRIANGLE, 3, 1, VALUES(3, 3, 3));
  put_integer(file, "friction.law", 1);
  put_matrix(file, "friction.coefficient", PER_VERTEX, 5, 1, VALUES(1, 2, 3, 4, 5));
  put_matrix(file, "friction.p", PER_TRIANGLE, 3, 1, VALUES(4, 4, 4));
  put_matrix(file, "friction.q", PER_TRIANGLE, 3, 1, VALUES(1, 2, 3));
  put_uniform(file, "friction.coefficientcoulomb", 0.25);
  put_uniform(file, "friction.C", 6);
  put_uniform(file, "friction.m", 0.25);
  put_uniform(file, "friction.Cmax", 0.7);
  put_uniform(file, "friction.f", 0.3);
  put_uniform(file, "friction.K", 1e-8);
  put_real(file, "friction.u0", 1e-5);
  put_uniform(file, "friction.effective_pressure", 2e5);
  put_text(file, "groundingline.migration", "SubelementMigration");
  put_text(file, "groundingline.friction_interpolation", "SubelementFriction2");
  put_real(file, "materials.rho_ice", 917);
  put_real(file, "materials.rho_water", 1023.5);
  put_real(file, "constants.g", 9.81);
  put_real(file, "constants.yts", 31536000);
  put_real(file, "timestepping.start_time", 15);
  put_integer(file, "EOF", 1);
  fclose(file);
}

static void write_model_with(const char *name, int32_t value) {
  FILE *file = begin_model();
  put_integer(file, name, value);
  put_uniform(file, "mask.ocean_levelset", 7);
  end_model(file);
}

static void assert_deck_has(const char *words) {
  ice_mesh_header header;
  ice_error err = {0};
  assert_int_equal(ice_mesh_read_header(&ice_comm_alone, path, &header, &err), ICE_OK);
  assert_contains(header.deck, words);
  free(header.deck);
}

static double value_at(ice_field_id id, int64_t index) {
  ice_mesh mesh = read_mesh(path, 1);
  const double value = ice_field_at(&mesh.fields[id], index);
  ice_mesh_free(&mesh);
  return value;
}

TEST(reads_mesh_fields_and_constants) {
  end_model(begin_model());
  ice_mesh mesh = read_mesh(path, 1);
  assert_memory_equal(mesh.x, VALUES(0, 5, 10, 10, 0), 5 * sizeof(double));
  assert_memory_equal(mesh.triangles[1], ((ice_global[]){1, 3, 4}), sizeof *mesh.triangles);
  assert_close(mesh.fields[ICE_FIELD_THICKNESS].values[4], 500);
  assert_close(mesh.fields[ICE_FIELD_OCEAN_LEVELSET].uniform, 7);
  assert_int_equal(mesh.fields[ICE_FIELD_GLEN_EXPONENT].location, ICE_UNIFORM);
  assert_int_equal(mesh.fields[ICE_FIELD_PRESSURE_EXPONENT].location, ICE_AT_FACES);
  assert_int_equal(mesh.fields[ICE_FIELD_EFFECTIVE_PRESSURE].location, ICE_ABSENT);
  ice_mesh_free(&mesh);
  assert_deck_has("ice_density: 917\n  water_density: 1023.5\n  gravity: 9.81\n  year: 31536000\n");
}

TEST(maps_each_friction_law) {
  static const struct {
    int law;
    const char *deck;
    double coefficient, exponent, pressure_exponent, coulomb, speed, factor;
  } laws[] = {
      {1, "budd\n  interpolate: sqrt\n  water_pressure: signed_ocean", 9, 4, 0.75, 0, 0, 0},
      {2, "weertman\n  interpolate: sqrt", 36, 0.25, 0, 0, 0, 0},
      {7, "budd_coulomb\n  interpolate: sqrt", 9, 4, 0.75, 0.0625, 0, 0},
      {11, "schoof\n  interpolate: sqrt", 36, 4, 0, 0.7, 0, 0},
      {12, "tsai\n  interpolate: linear\n  water_pressure: ocean", 6, 4, 0, 0.3, 0, 0},
      {13, "schoof\n  interpolate: sqrt", 36, 4, 0, 0.5, 0, 0},
      {14, "regularized_coulomb\n  interpolate: sqrt", 36, 0.25, 0, 0, 1e-5, 0},
      {15, "pressure\n  interpolate: linear\n  water_pressure: ocean", 0, 0.25, 0, 6, 0, 1e-8}};
  for (int i = 0; i < ICE_COUNT(laws); i++) {
    write_model_with("friction.law", laws[i].law);
    assert_deck_has(laws[i].deck);
    assert_close(value_at(ICE_FIELD_FRICTION_COEFFICIENT, 2), laws[i].coefficient);
    assert_close(value_at(ICE_FIELD_FRICTION_EXPONENT, 2), laws[i].exponent);
    assert_close(value_at(ICE_FIELD_PRESSURE_EXPONENT, 2), laws[i].pressure_exponent);
    assert_close(value_at(ICE_FIELD_COULOMB, 2), laws[i].coulomb);
    assert_close(value_at(ICE_FIELD_THRESHOLD_SPEED, 2), laws[i].speed);
    assert_close(value_at(ICE_FIELD_THRESHOLD_FACTOR, 2), laws[i].factor);
  }
}

TEST(maps_pressure_and_grounding) {
  write_model_with("friction.coupling", 1);
  assert_deck_has("water_pressure: none");
  write_model_with("friction.coupling", 3);
  assert_close(value_at(ICE_FIELD_EFFECTIVE_PRESSURE, 0), 2e5);
  static const char *const schemes[][2] = {{"SubelementMigration", "friction: subelement_2"},
                                           {"Contact", "friction: touching_corners"},
                                           {"SoftMigration", "friction: grounded_corners"}};
  for (int i = 0; i < ICE_COUNT(schemes); i++) {
    FILE *file = begin_model();
    put_text(file, "groundingline.migration", schemes[i][0]);
    end_model(file);
    assert_deck_has(schemes[i][1]);
  }
}

static void write_series(double now, bool interpolate) {
  const double *series = VALUES(1, 3, 1, 3, 1, 3, 1, 3, 100, 300, 10, 30);
  FILE *file = begin_model();
  put_real(file, "timestepping.start_time", now);
  put_integer(file, "timestepping.interp_forcing", interpolate);
  put_matrix(file, "friction.coefficient", PER_VERTEX, 6, 2, series);
  put_matrix(file, "stressbalance.spcvx", PER_VERTEX, 6, 2, series);
  put_matrix(file, "materials.rheology_B", PER_TRIANGLE, 2, 2, VALUES(4, 8, 10, 30));
  end_model(file);
}

TEST(evaluates_series_at_the_start_time) {
  write_series(15, true);
  assert_close(value_at(ICE_FIELD_FRICTION_COEFFICIENT, 4), 150 * 150);
  assert_close(value_at(ICE_FIELD_GLEN_HARDNESS, 0), 5);
  write_series(15, false);
  assert_close(value_at(ICE_FIELD_FRICTION_COEFFICIENT, 4), 100 * 100);
  assert_close(value_at(ICE_FIELD_FIXED_VX, 4), 150);
  write_series(0, true);
  assert_close(value_at(ICE_FIELD_FIXED_VX, 4), 100);
  write_series(99, true);
  assert_close(value_at(ICE_FIELD_FIXED_VX, 4), 300);
}

static bool is_named(const void *key, const char *asked) { return key && strcmp(key, asked) == 0; }

/* As a deck would that gives `key`, or none. Free the mesh. */
static ice_mesh read_with_forcing(bool evolves, const char *key, ice_error *err) {
  ice_mesh mesh = read_mesh(path, 1);
  ice_mesh_read_forcing(path, &(ice_forcing_request){evolves, is_named, key}, &mesh, err);
  return mesh;
}

static ice_error run_in_time(const char *key) {
  ice_error err = {0};
  ice_mesh mesh = read_with_forcing(true, key, &err);
  ice_mesh_free(&mesh);
  return err;
}

static void end_transient(FILE *file) {
  put_integer(file, "transient.isgroundingline", 1);
  put_text(file, "groundingline.melt_interpolation", "SubelementMelt2");
  put_real(file, "masstransport.min_thickness", 2.5);
  put_matrix(file, "smb.mass_balance", PER_VERTEX, 2, 3, VALUES(1, 2, 4, 0, 10, 20));
  put_matrix(file, "basalforcings.floatingice_melting_rate", PER_VERTEX, 5, 1,
             VALUES(1, 2, 3, 4, 5));
  put_uniform(file, "basalforcings.groundedice_melting_rate", 6);
  put_matrix(file, "masstransport.spcthickness", PER_VERTEX, 5, 1, VALUES(100, NAN, NAN, NAN, 500));
  end_model(file);
}

TEST(reads_forcing_and_its_settings) {
  end_transient(begin_model());
  assert_deck_has("  melt: subelement_2\n  moves: on\ntime:\n  min_thickness: 2.5\n");
  assert_close(value_at(ICE_FIELD_BASAL_MELT, 2), 0); /* a steady solve leaves it unread */
  ice_error err = {0};
  ice_mesh mesh = read_with_forcing(true, NULL, &err);
  assert_string_equal(err.message, "");
  assert_close(mesh.fields[ICE_FIELD_SURFACE_MASS_BALANCE].uniform, 3);
  assert_close(mesh.fields[ICE_FIELD_BASAL_MELT].values[2], 3);
  assert_close(mesh.fields[ICE_FIELD_GROUNDED_MELT].uniform, 6);
  assert_close(mesh.fields[ICE_FIELD_FIXED_THICKNESS].values[4], 500);
  ice_mesh_free(&mesh);

  FILE *file = begin_model();
  put_text(file, "groundingline.migration", "None");
  end_transient(file);
  assert_deck_has("moves: off");
  file = begin_model();
  put_integer(file, "transient.isgroundingline", 0);
  end_transient(file);
  assert_deck_has("moves: off");
}

TEST(reads_a_series_record_by_record) {
  write_series(15, false);
  const ice_field_id ids[] = {ICE_FIELD_FRICTION_COEFFICIENT, ICE_FIELD_FIXED_VX,
                              ICE_FIELD_GLEN_HARDNESS};
  const double last[] = {300 * 300, 300, 8};
  const ice_variable_source own = {path, .has_step = true, .step = 1};
  ice_mesh mesh = read_mesh(path, 1);
  ice_error err = {0};
  for (int i = 0; i < ICE_COUNT(ids); i++) {
    ice_series series = {0};
    assert_int_equal(ice_issm_read_series(&ice_comm_alone, path, ids[i], &series, &err), ICE_OK);
    assert_int_equal(series.count, 2);
    assert_memory_equal(series.times, VALUES(10, 30), 2 * sizeof(double));
    assert_int_equal(series.holds, ids[i] != ICE_FIELD_FIXED_VX);
    assert_int_equal(series.by_root, ids[i] == ICE_FIELD_FRICTION_COEFFICIENT);
    ice_series_free(&series);
    assert_int_equal(ice_mesh_read_field(own, ICE_ANY_BASIS, &mesh, ids[i], &err), ICE_OK);
    assert_close(ice_field_at(&mesh.fields[ids[i]], 4), last[i]);
  }
  ice_mesh_free(&mesh);
}

TEST(refuses_transient_settings_only_where_they_matter) {
  static const struct {
    const char *name, *text;
    int number;
    const char *key; /* that overrides it */
  } settings[] = {{"transient.ismovingfront", NULL, 1, NULL},
                  {"transient.ismasstransport", NULL, 0, NULL},
                  {"transient.ishydrology", NULL, 1, "friction.effective_pressure"},
                  {"smb.model", NULL, 4, "forcing.surface_mass_balance"},
                  {"smb.mass_balance", "no matrix", 0, "forcing.surface_mass_balance"},
                  {"timestepping.cycle_forcing", NULL, 1, "forcing.surface_mass_balance"},
                  {"basalforcings.model", NULL, 7, "forcing.basal_melt"},
                  {"masstransport.min_thickness", NULL, -1, "time.min_thickness"},
                  {"masstransport.hydrostatic_adjustment", "Incremental", 0, NULL},
                  {"groundingline.melt_interpolation", "IntrusionMelt", 0, "grounding_line.melt"},
                  {"groundingline.migration", "SoftMigration", 0, "grounding_line.moves"}};
  for (int i = 0; i < ICE_COUNT(settings); i++) {
    FILE *file = begin_model();
    if (settings[i].text)
      put_text(file, settings[i].name, settings[i].text);
    else
      put_integer(file, settings[i].name, settings[i].number);
    end_transient(file);
    assert_deck_has("law: budd");
    assert_close(value_at(ICE_FIELD_THICKNESS, 0), 100);
    const ice_error refused = run_in_time(NULL);
    assert_contains(refused.message, settings[i].name);
    if (settings[i].key) assert_int_equal(run_in_time(settings[i].key).status, ICE_OK);
  }
}

TEST(a_conversion_keeps_the_forcing_that_it_can) {
  FILE *file = begin_model();
  put_integer(file, "transient.ismovingfront", 1);
  put_matrix(file, "basalforcings.floatingice_melting_rate", PER_VERTEX, 5, 1,
             VALUES(1, NAN, 3, 4, 5));
  end_transient(file);
  ice_error err = {0};
  start_listening(ICE_LOG_WARNING);
  ice_mesh mesh = read_with_forcing(false, NULL, &err);
  char *said = stop_listening();
  assert_string_equal(err.message, "");
  assert_contains(said, "md.transient.ismovingfront");
  assert_contains(said, "floatingice_melting_rate is left out");
  assert_contains(said, "md.smb.mass_balance is a series");
  assert_int_equal(mesh.fields[ICE_FIELD_BASAL_MELT].location, ICE_ABSENT);
  assert_close(mesh.fields[ICE_FIELD_SURFACE_MASS_BALANCE].uniform, 3);
  assert_close(mesh.fields[ICE_FIELD_GROUNDED_MELT].uniform, 6);
  free(said);
  ice_mesh_free(&mesh);
}

TEST(leaves_unset_fields_absent) {
  FILE *file = begin_model();
  put_matrix(file, "geometry.bed", PER_VERTEX, 0, 12, VALUES(0));
  put_uniform(file, "initialization.sealevel", NAN);
  put_matrix(file, "initialization.vx", PER_VERTEX, 5, 1, VALUES(1, NAN, 3, 4, 5));
  end_model(file);
  ice_mesh mesh = read_mesh(path, 1);
  assert_int_equal(mesh.fields[ICE_FIELD_BED].location, ICE_ABSENT);
  assert_int_equal(mesh.fields[ICE_FIELD_SEA_LEVEL].location, ICE_ABSENT);
  assert_memory_equal(mesh.fields[ICE_FIELD_VX].values, VALUES(1, 0, 3, 4, 5), 5 * sizeof(double));
  ice_mesh_free(&mesh);
}

TEST(refuses_settings_by_name) {
  static const struct {
    const char *name;
    int value;
  } settings[] = {{"flowequation.isHO", 1}, {"flowequation.isSSA", 0}, {"materials.type", 1},
                  {"friction.law", 3},      {"friction.linearize", 1}, {"friction.coupling", 5},
                  {"rifts.numrifts", 2},    {"hydrology.model", 7},    {"qmu.isdakota", 1},
                  {"constants.g", 0}};
  for (int i = 0; i < ICE_COUNT(settings); i++) {
    write_model_with(settings[i].name, settings[i].value);
    assert_refused(path, settings[i].name);
  }
  FILE *file = begin_model();
  put_text(file, "groundingline.friction_interpolation", "SubelementFriction3");
  end_model(file);
  assert_refused(path, "friction_interpolation is SubelementFriction3");
}

TEST(refuses_bad_arrays_by_row) {
  const struct {
    const char *name;
    int rows, columns;
    const double *values;
    const char *words;
  } arrays[] = {
      {"mesh.elements", 3, 3, VALUES(1, 2, 5, 2, 6, 5, 2, 3, 4), "row 2 (from 1): vertex 6"},
      {"mesh.x", 4, 1, VALUES(1, 2, 3, 4), "md.mesh.x is 4 x 1"},
      {"geometry.base", 3, 3, VALUES(1, 2, 5, 2, 4, 5, 2, 3, 4), "md.geometry.base is 3 x 3"},
      {"geometry.base", 0, 0, VALUES(0), "md.geometry.base is missing or empty"},
      {"friction.coefficient", 5, 1, VALUES(1, 1, -1, 1, 1), "row 3 (from 1): -1 is negative"},
      {"stressbalance.referential", 2, 2, VALUES(NAN, NAN, NAN, 1), "referential, row 2"},
      {"stressbalance.vertex_pairing", 1, 2, VALUES(1, 3), "vertex_pairing, row 1"},
      {"flowequation.element_equation", 3, 1, VALUES(2, 2, 4), "element_equation, row 3"}};
  for (int i = 0; i < ICE_COUNT(arrays); i++) {
    FILE *file = begin_model();
    put_matrix(file, arrays[i].name, PER_VERTEX, arrays[i].rows, arrays[i].columns,
               arrays[i].values);
    end_model(file);
    assert_refused(path, arrays[i].words);
  }
}

TEST(warns_of_what_it_passes_over) {
  FILE *file = begin_model();
  put_uniform(file, "stressbalance.loadingforcex", 0);
  put_uniform(file, "stressbalance.loadingforcey", 2);
  end_model(file);
  char *said = warnings_of(path);
  assert_contains(said, "md.stressbalance.loadingforcey");
  free(said);
}

TEST(refuses_every_truncation) {
  end_model(begin_model());
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  for (off_t size = status.st_size - 1; size > 0; size--) {
    assert_int_equal(truncate(path, size), 0);
    assert_refused(path, "truncated");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_SCRATCH(reads_mesh_fields_and_constants),
                                     IN_SCRATCH(maps_each_friction_law),
                                     IN_SCRATCH(maps_pressure_and_grounding),
                                     IN_SCRATCH(evaluates_series_at_the_start_time),
                                     IN_SCRATCH(leaves_unset_fields_absent),
                                     IN_SCRATCH(refuses_settings_by_name),
                                     IN_SCRATCH(refuses_bad_arrays_by_row),
                                     IN_SCRATCH(warns_of_what_it_passes_over),
                                     IN_SCRATCH(reads_forcing_and_its_settings),
                                     IN_SCRATCH(reads_a_series_record_by_record),
                                     IN_SCRATCH(refuses_transient_settings_only_where_they_matter),
                                     IN_SCRATCH(a_conversion_keeps_the_forcing_that_it_can),
                                     IN_SCRATCH(refuses_every_truncation)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
