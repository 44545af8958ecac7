/* Telling formats apart, and HDF5 meshes as other programs write them. */
#include "io_support.h"

#include "io/common/hdf5_file.h"
#include "io/common/reader.h"

#include <hdf5_hl.h>

#define VALUES(...) ((const double[]){__VA_ARGS__})
#define SHAPE(...) ICE_COUNT(((hsize_t[]){__VA_ARGS__})), ((const hsize_t[]){__VA_ARGS__})
static const char path[] = "mesh.h5";

/* Replaces any dataset of that name. Arrays are compressed. */
static void put(hid_t file, const char *name, hid_t type, int rank, const hsize_t *shape,
                const double *values) {
  H5Ldelete(file, name, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(rank, shape, NULL), creation = H5Pcreate(H5P_DATASET_CREATE);
  if (rank) H5Pset_chunk(creation, rank, shape);
  if (rank) H5Pset_deflate(creation, 1);
  const hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
  H5Dclose(dataset);
  H5Pclose(creation);
  H5Sclose(space);
}

static void put_number(hid_t file, const char *object, const char *name, double value) {
  H5LTset_attribute_double(file, object, name, &value, 1);
}

/* Of variable length, as h5py writes strings. */
static void put_string(hid_t file, const char *object, const char *name, const char *text) {
  const hid_t type = H5Tcopy(H5T_C_S1), scalar = H5Screate(H5S_SCALAR);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const hid_t attribute =
      H5Acreate_by_name(file, object, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, type, (const void *)&text);
  H5Aclose(attribute);
  H5Sclose(scalar);
  H5Tclose(type);
}

/* A square of two triangles. */
static hid_t begin_mesh(void) {
  const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  put(file, "x", H5T_STD_I16BE, SHAPE(4), VALUES(0, 2, 2, 0));
  put(file, "y", H5T_IEEE_F32LE, SHAPE(4, 1), VALUES(0, 0, 1.5, 1.5));
  put(file, "triangles", H5T_STD_U8LE, SHAPE(2, 3), VALUES(0, 1, 2, 0, 2, 3));
  return file;
}

static ice_mesh end_mesh(hid_t file) {
  H5Fclose(file);
  return read_mesh(path, 100);
}

static void end_refused(hid_t file, const char *words) {
  H5Fclose(file);
  assert_refused(path, words);
}

TEST(reads_a_bare_mesh) {
  ice_mesh mesh = end_mesh(begin_mesh());
  assert_memory_equal(mesh.x, VALUES(0, 2, 2, 0), 4 * sizeof(double));
  assert_memory_equal(mesh.y, VALUES(0, 0, 1.5, 1.5), 4 * sizeof(double));
  assert_memory_equal(mesh.triangles, ((ice_global[]){0, 1, 2, 0, 2, 3}), 6 * sizeof(ice_global));
  for (int id = 0; id < ICE_FIELDS; id++) assert_int_equal(mesh.fields[id].location, ICE_ABSENT);
  ice_mesh_free(&mesh);
}

TEST(counts_from_one_if_told) {
  const hid_t file = begin_mesh();
  put(file, "triangles", H5T_IEEE_F64LE, SHAPE(2, 3), VALUES(1, 2, 3, 1, 3, 4));
  put_number(file, "triangles", "start_index", 1);
  H5Gclose(H5Gcreate2(file, "boundaries", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  put(file, "boundaries/west", H5T_STD_I64LE, SHAPE(1, 2), VALUES(4, 1));
  ice_mesh mesh = end_mesh(file);
  assert_int_equal(mesh.triangles[1][2], 3);
  assert_int_equal(mesh.n_boundaries, 1);
  assert_memory_equal(ice_mesh_boundary(&mesh, "west")->edges, ((ice_global[]){3, 0}), 16);
  ice_mesh_free(&mesh);
}

TEST(reads_fields_of_every_shape) {
  const hid_t file = begin_mesh();
  put(file, "thickness", H5T_IEEE_F64LE, SHAPE(2, 4), VALUES(1, 2, 3, 4, 5, 6, 7, 8));
  put(file, "hardness", H5T_STD_I32LE, SHAPE(2, 1), VALUES(10, 20));
  put(file, "bed", H5T_IEEE_F32LE, SHAPE(1, 4), VALUES(-1, -2, -3, -4));
  put(file, "sea_level", H5T_IEEE_F64LE, 0, NULL, VALUES(12));
  put(file, "glen_exponent", H5T_IEEE_F64LE, SHAPE(2), VALUES(4, 4));
  ice_mesh mesh = end_mesh(file);
  assert_memory_equal(mesh.fields[ICE_FIELD_THICKNESS].values, VALUES(5, 6, 7, 8),
                      4 * sizeof(double));
  assert_int_equal(mesh.fields[ICE_FIELD_GLEN_HARDNESS].location, ICE_AT_FACES);
  assert_close(mesh.fields[ICE_FIELD_GLEN_HARDNESS].values[1], 20);
  assert_close(mesh.fields[ICE_FIELD_BED].values[3], -4);
  assert_close(mesh.fields[ICE_FIELD_SEA_LEVEL].uniform, 12);
  assert_close(mesh.fields[ICE_FIELD_GLEN_EXPONENT].uniform, 4);
  ice_mesh_free(&mesh);
}

TEST(location_decides_between_equal_counts) {
  const hid_t file = begin_mesh();
  put(file, "triangles", H5T_STD_I32LE, SHAPE(4, 3), VALUES(0, 1, 2, 0, 2, 3, 0, 1, 3, 1, 2, 3));
  put(file, "hardness", H5T_IEEE_F64LE, SHAPE(4), VALUES(1, 2, 3, 4));
  put(file, "friction_coefficient", H5T_IEEE_F64LE, SHAPE(4), VALUES(1, 2, 3, 4));
  put_string(file, "hardness", "location", "face");
  ice_mesh mesh = end_mesh(file);
  assert_int_equal(mesh.fields[ICE_FIELD_GLEN_HARDNESS].location, ICE_AT_FACES);
  assert_int_equal(mesh.fields[ICE_FIELD_FRICTION_COEFFICIENT].location, ICE_AT_NODES);
  ice_mesh_free(&mesh);
}

TEST(applies_units_packing_and_gaps) {
  const hid_t file = begin_mesh();
  put_number(file, "/", "seconds_per_year", 50);
  put_string(file, "x", "units", "km");
  put(file, "fixed_vx", H5T_STD_I16LE, SHAPE(4), VALUES(1, -32767, 3, 4));
  put_number(file, "fixed_vx", "_FillValue", -32767);
  put_number(file, "fixed_vx", "scale_factor", 10);
  put_number(file, "fixed_vx", "add_offset", 70);
  put(file, "fixed_vy", H5T_IEEE_F32LE, SHAPE(4), VALUES(1, 2, -999.9, 9.9692099683868690e36));
  put_number(file, "fixed_vy", "missing_value", -999.9);
  H5LTset_attribute_string(file, "fixed_vy", "units", "m s-1");
  ice_mesh mesh = end_mesh(file);
  const double *vx = mesh.fields[ICE_FIELD_FIXED_VX].values,
               *vy = mesh.fields[ICE_FIELD_FIXED_VY].values;
  assert_close(mesh.x[1], 2000);
  assert_close(vx[2], 100.0 / 50);
  assert_close(vy[1], 2);
  assert_true(isnan(vx[1]) && isnan(vy[2]) && isnan(vy[3]));
  ice_mesh_free(&mesh);
}

TEST(reads_a_named_variable_into_a_field) {
  const hid_t file = begin_mesh();
  put(file, "speed", H5T_IEEE_F64LE, SHAPE(4), VALUES(1, 2, 3, 4));
  put_string(file, "speed", "units", "furlong");
  ice_mesh mesh = end_mesh(file);
  ice_error err = {0};
  ice_mesh_read_field((ice_variable_source){path, "speed", .units = "km/yr"},
                      (ice_unit_basis){100, 917}, &mesh, ICE_FIELD_VX, &err);
  assert_close(mesh.fields[ICE_FIELD_VX].values[3], 40);
  ice_mesh_read_field((ice_variable_source){path, .variable = "speed"}, (ice_unit_basis){100, 917},
                      &mesh, ICE_FIELD_VX, &err);
  assert_contains(err.message, "the units of speed: the unit 'furlong'");
  err = (ice_error){0};
  ice_mesh_read_field((ice_variable_source){path, .variable = "sped"}, ICE_ANY_BASIS, &mesh,
                      ICE_FIELD_VX, &err);
  assert_contains(err.message, "no variable 'sped'; the file holds speed, triangles, x, y");
  ice_mesh_free(&mesh);
}

TEST(names_the_fix_for_a_bad_mesh) {
  const struct {
    const char *name;
    int rank;
    const hsize_t *shape;
    const double *values;
    const char *words;
  } faults[] = {
      {"triangles", SHAPE(2, 3), VALUES(1, 2, 3, 1, 3, 4), "start_index = 1"},
      {"triangles", SHAPE(3, 2), VALUES(0, 0, 1, 2, 2, 3), "transpose it"},
      {"triangles", SHAPE(2, 3), VALUES(0, 1, 2, 0, -2, 3), "triangles[1]: vertex -2 is out of"},
      {"triangles", SHAPE(2, 3), VALUES(0, 1.5, 2, 0, 2, 3), "triangles[0]: vertex 1.5 is not a"},
      {"y", SHAPE(3), VALUES(0, 0, 1), "x has 4 values but y has 3"},
      {"x", SHAPE(2, 2), VALUES(0, 1, 0, 1), "flatten it"},
      {"bed", SHAPE(3), VALUES(0, 0, 1), "bed has shape (3), but the mesh has 4 nodes and 2"}};
  for (int i = 0; i < ICE_COUNT(faults); i++) {
    const hid_t file = begin_mesh();
    put(file, faults[i].name, H5T_IEEE_F64LE, faults[i].rank, faults[i].shape, faults[i].values);
    end_refused(file, faults[i].words);
  }
  hid_t file = begin_mesh();
  H5Ldelete(file, "triangles", H5P_DEFAULT);
  end_refused(file, "no variable 'triangles'");
  file = begin_mesh();
  put_number(file, "/", "format_version", ICE_FORMAT_VERSION + 1);
  end_refused(file, "use a newer one");
  file = begin_mesh();
  H5Ldelete(file, "triangles", H5P_DEFAULT);
  H5LTmake_dataset(file, "triangles", SHAPE(1200000000, 3), H5T_STD_I32LE, NULL);
  end_refused(file, "claims 3,600,000,000 values");

  ice_error err = {0};
  assert_int_equal(ice_mesh_check_counts(&ice_comm_alone, path, 9, 1200000000, &err),
                   ICE_BAD_INPUT);
  assert_contains(err.message, "run on 3 ranks or more");
}

TEST(finds_a_misspelt_field) {
  const hid_t file = begin_mesh();
  put(file, "thicknes", H5T_IEEE_F64LE, SHAPE(2), VALUES(1, 2));
  put(file, "temperature", H5T_IEEE_F64LE, SHAPE(2), VALUES(1, 2));
  H5Fclose(file);
  ice_mesh_header header;
  assert_int_equal(ice_mesh_read_header(&ice_comm_alone, path, &header, &(ice_error){0}), ICE_OK);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    assert_string_equal(header.slips[id].text, id == ICE_FIELD_THICKNESS ? "thicknes" : "");
}

TEST(tells_formats_by_content) {
  ice_format format;
  ice_error err = {0};
  H5Fclose(begin_mesh());
  assert_int_equal(rename(path, "mesh.yaml"), 0);
  assert_int_equal(ice_format_detect(&ice_comm_alone, "mesh.yaml", &format, &err), ICE_OK);
  assert_int_equal(format, ICE_FORMAT_HDF5);
  write_bytes("deck", "title: a\n", 9);
  assert_int_equal(ice_format_detect(&ice_comm_alone, "deck", &format, &err), ICE_OK);
  assert_int_equal(format, ICE_FORMAT_TEXT);

  assert_int_equal(truncate("mesh.yaml", 1500), 0);
  assert_refused("mesh.yaml", "truncated");
  assert_refused("deck", "text, not a mesh");
  assert_refused("absent.nc", "No such file");
  assert_refused(".", "folder");
  static const char *const files[][3] = {{"a.nc", "", "empty"},
                                         {"a.nc", "CDF\x01", "netCDF-3"},
                                         {"a.msh", "$NOD\n", "Gmsh's format 1"},
                                         {"a.h5", "<html>", "named like an HDF5 file"},
                                         {"a", "\x01\x02\x03", "unknown kind"}};
  for (int i = 0; i < ICE_COUNT(files); i++) {
    write_bytes(files[i][0], files[i][1], strlen(files[i][1]));
    assert_refused(files[i][0], files[i][2]);
  }
}

int main(void) {
  ice_hdf5_lock();
  const struct CMUnitTest tests[] = {IN_SCRATCH(reads_a_bare_mesh),
                                     IN_SCRATCH(counts_from_one_if_told),
                                     IN_SCRATCH(reads_fields_of_every_shape),
                                     IN_SCRATCH(location_decides_between_equal_counts),
                                     IN_SCRATCH(applies_units_packing_and_gaps),
                                     IN_SCRATCH(reads_a_named_variable_into_a_field),
                                     IN_SCRATCH(names_the_fix_for_a_bad_mesh),
                                     IN_SCRATCH(finds_a_misspelt_field),
                                     IN_SCRATCH(tells_formats_by_content)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
