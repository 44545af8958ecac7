#include "random_mesh.h"

#include "setup/mesh_check.h"
#include "setup/refine.h"

static void refine(ice_mesh *mesh, const ice_physics *physics) {
  const ice_system host = ice_builder_on_host(mesh->comm);
  ice_mesh_refine(&host, mesh, physics, 1);
}

static const ice_physics linear = {0};

/* A grid of cells 2 m wide, so that midpoints have whole coordinates. */
static ice_mesh grid(int columns, int rows) {
  ice_mesh mesh;
  ice_mesh_rectangle(&mesh, &ice_comm_alone, (double[]){0, 2 * columns}, (double[]){0, 2 * rows},
                     2);
  return mesh;
}

static double *value_at(const ice_mesh *mesh, ice_field_id id, double x, double y) {
  ice_global v = 0;
  while (v < mesh->nodes.count && (mesh->x[v] != x || mesh->y[v] != y)) v++;
  assert_true(v < mesh->nodes.count);
  return &mesh->fields[id].values[v];
}

static void fill(ice_mesh *mesh, ice_field_id id, double value) {
  double *values = ice_mesh_new_field(mesh, id, ICE_AT_NODES);
  for (ice_global v = 0; v < mesh->nodes.count; v++) values[v] = value;
}

static int count_set(const ice_mesh *mesh, ice_field_id id) {
  int count = 0;
  for (ice_global v = 0; v < mesh->nodes.count; v++) count += !isnan(mesh->fields[id].values[v]);
  return count;
}

TEST(triangles_split_in_four_and_old_vertices_stay_first) {
  ice_mesh coarse = random_rectangle(7, 5, 1), fine = random_rectangle(7, 5, 1);
  refine(&fine, &linear);
  assert_int_equal(fine.nodes.total, 15 * 11);
  assert_int_equal(fine.faces.total, 4 * coarse.faces.total);
  assert_memory_equal(fine.x, coarse.x, coarse.nodes.count * sizeof(double));
  assert_memory_equal(fine.y, coarse.y, coarse.nodes.count * sizeof(double));
  for (ice_global f = 0; f < fine.faces.count; f++)
    assert_true(fabs(mesh_twice_area(&fine, f) / mesh_twice_area(&coarse, f / 4) - 0.25) < 1e-12);

  ice_error err = {0};
  const ice_system host = ice_builder_on_host(fine.comm);
  assert_int_equal(ice_mesh_check(&host, &fine, "fine", false, &err),
                   ICE_OK); /* boundaries follow sides */
  assert_int_equal(ice_mesh_boundary(&fine, "south")->count, 14);
  assert_int_equal(ice_mesh_boundary(&fine, "west")->count, 10);
  ice_mesh_free(&coarse);
  ice_mesh_free(&fine);
}

TEST(fields_are_interpolated_or_inherited) {
  ice_mesh mesh = grid(3, 2);
  double *bed = ice_mesh_new_field(&mesh, ICE_FIELD_BED, ICE_AT_NODES);
  double *hardness = ice_mesh_new_field(&mesh, ICE_FIELD_GLEN_HARDNESS, ICE_AT_FACES);
  for (ice_global v = 0; v < mesh.nodes.count; v++) bed[v] = 3 * mesh.x[v] - 7 * mesh.y[v];
  for (ice_global f = 0; f < mesh.faces.count; f++) hardness[f] = (double)f;
  mesh.fields[ICE_FIELD_THICKNESS] = ice_field_uniform(400);
  refine(&mesh, &linear);
  for (ice_global v = 0; v < mesh.nodes.count; v++)
    assert_true(mesh.fields[ICE_FIELD_BED].values[v] == 3 * mesh.x[v] - 7 * mesh.y[v]);
  for (ice_global f = 0; f < mesh.faces.count; f++)
    assert_int_equal(mesh.fields[ICE_FIELD_GLEN_HARDNESS].values[f], f / 4);
  assert_true(ice_field_at(&mesh.fields[ICE_FIELD_THICKNESS], 20) == 400);
  assert_int_equal(mesh.fields[ICE_FIELD_SURFACE].location, ICE_ABSENT);
  ice_mesh_free(&mesh);
}

TEST(friction_is_interpolated_as_the_equations_would) {
  for (ice_interpolation way = ICE_INTERPOLATE_LINEAR; way <= ICE_INTERPOLATE_SQRT; way++) {
    ice_mesh mesh = grid(1, 1);
    fill(&mesh, ICE_FIELD_FRICTION_COEFFICIENT, 4);
    *value_at(&mesh, ICE_FIELD_FRICTION_COEFFICIENT, 0, 0) = 16;
    refine(&mesh, &(ice_physics){.interpolation = way});
    assert_true(*value_at(&mesh, ICE_FIELD_FRICTION_COEFFICIENT, 1, 0) ==
                (way == ICE_INTERPOLATE_SQRT ? 9 : 10));
    ice_mesh_free(&mesh);
  }
}

/* A channel one cell wide, with both walls fixed: the cells are wholly fixed. */
TEST(midpoints_of_wholly_fixed_triangles_are_fixed) {
  ice_mesh mesh = grid(3, 1);
  fill(&mesh, ICE_FIELD_FIXED_VX, 10);
  *value_at(&mesh, ICE_FIELD_FIXED_VX, 2, 2) = 20;
  fill(&mesh, ICE_FIELD_FIXED_VY, NAN);
  refine(&mesh, &linear);
  assert_int_equal(count_set(&mesh, ICE_FIELD_FIXED_VX), mesh.nodes.count);
  assert_true(*value_at(&mesh, ICE_FIELD_FIXED_VX, 2, 1) == 15);
  assert_int_equal(count_set(&mesh, ICE_FIELD_FIXED_VY), 0);
  ice_mesh_free(&mesh);
}

TEST(an_edge_across_the_interior_gains_no_pinning_point) {
  for (ice_field_id id = ICE_FIELD_FIXED_VX; id <= ICE_FIELD_FIXED_VY; id++) {
    ice_mesh mesh = grid(3, 1);
    fill(&mesh, id, NAN);
    *value_at(&mesh, id, 2, 0) = *value_at(&mesh, id, 2, 2) = 0;
    refine(&mesh, &linear);
    assert_int_equal(count_set(&mesh, id), 2);
    ice_mesh_free(&mesh);
  }
}

TEST(a_fixed_side_stays_fixed_and_grows_no_longer) {
  ice_mesh mesh = grid(2, 2);
  fill(&mesh, ICE_FIELD_FIXED_VX, NAN);
  for (int y = 0; y <= 4; y += 2) *value_at(&mesh, ICE_FIELD_FIXED_VX, 0, y) = y;
  refine(&mesh, &linear);
  for (int y = 0; y <= 4; y++) assert_true(*value_at(&mesh, ICE_FIELD_FIXED_VX, 0, y) == y);
  assert_int_equal(count_set(&mesh, ICE_FIELD_FIXED_VX), 5);
  ice_mesh_free(&mesh);
}

TEST(an_edge_through_the_ice_gains_no_hole) {
  for (int outside = 0; outside <= 1; outside++) {
    ice_mesh mesh = grid(3, 1);
    fill(&mesh, ICE_FIELD_ICE_LEVELSET, -1);
    *value_at(&mesh, ICE_FIELD_ICE_LEVELSET, 2, 0) =
        *value_at(&mesh, ICE_FIELD_ICE_LEVELSET, 2, 2) = outside;
    refine(&mesh, &linear);
    assert_true(*value_at(&mesh, ICE_FIELD_ICE_LEVELSET, 2, 1) < 0);
    ice_mesh_free(&mesh);
  }
}

TEST(a_front_stays_a_front) {
  ice_mesh mesh = grid(3, 2);
  double *level = ice_mesh_new_field(&mesh, ICE_FIELD_ICE_LEVELSET, ICE_AT_NODES);
  for (ice_global v = 0; v < mesh.nodes.count; v++) level[v] = mesh.x[v] - 4;
  refine(&mesh, &linear);
  for (ice_global v = 0; v < mesh.nodes.count; v++)
    assert_int_equal(mesh.fields[ICE_FIELD_ICE_LEVELSET].values[v] < 0, mesh.x[v] < 4);
  ice_mesh_free(&mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(triangles_split_in_four_and_old_vertices_stay_first),
      cmocka_unit_test(fields_are_interpolated_or_inherited),
      cmocka_unit_test(friction_is_interpolated_as_the_equations_would),
      cmocka_unit_test(midpoints_of_wholly_fixed_triangles_are_fixed),
      cmocka_unit_test(an_edge_across_the_interior_gains_no_pinning_point),
      cmocka_unit_test(a_fixed_side_stays_fixed_and_grows_no_longer),
      cmocka_unit_test(an_edge_through_the_ice_gains_no_hole),
      cmocka_unit_test(a_front_stays_a_front),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
