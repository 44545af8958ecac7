/* The exact solutions, against figures that were worked out separately from their sources. */
#include "random_mesh.h"

#include "verify/case.h"

/* A field of a case that is not turned, in bare units. `set` may be NULL. */
static double value_at(const char *name, const char *set, ice_field_id id, double x_km,
                       double y_km) {
  const char *sets[] = {"define.angle=0", set};
  ice_problem problem;
  ice_error err = {0};
  if (ice_case_open(ice_case_named(name), 0, &ice_comm_alone,
                    (ice_request){.sets = sets, .n_sets = set ? 2 : 1}, &problem, &err))
    fail_msg("%s", err.message);
  const double variables[ICE_VARIABLES] = {1000 * x_km, 1000 * y_km};
  const double value = ice_program_run(&problem.deck.fields[id].program, variables);
  ice_problem_free(&problem);
  return value;
}

static void assert_rounds_to(double value, double figure, double last_digit) {
  if (!(fabs(value - figure) <= 0.5 * last_digit)) fail_msg("%.9g is not %.9g", value, figure);
}

TEST(plastic_stream) {
  const double figures[][2] = {{0, 777.5366},  {10, 775.3205}, {20, 742.0815}, {30, 598.8172},
                               {40, 252.1260}, {45, 61.8929},  {50, 0.0886},   {51, 0}};
  for (int i = 0; i < ICE_COUNT(figures); i++)
    for (int side = -1; side <= 1; side += 2)
      assert_rounds_to(value_at("plastic-stream", NULL, ICE_FIELD_VX, 7, side * figures[i][0]),
                       figures[i][1], 1e-4);
  assert_rounds_to(value_at("plastic-stream", NULL, ICE_FIELD_EFFECTIVE_PRESSURE, 0, 40), 17854.2,
                   0.1);
}

TEST(channel) {
  assert_rounds_to(value_at("channel", NULL, ICE_FIELD_VX, 7, 0), 1385.067, 1e-3);
  assert_rounds_to(value_at("channel", NULL, ICE_FIELD_VX, 7, -50), 0, 1e-9);
}

/* Each row has x [km], the thickness and the speed. */
static void assert_profile(const char *name, const char *set, const double (*rows)[3], int count) {
  for (int i = 0; i < count; i++) {
    assert_rounds_to(value_at(name, set, ICE_FIELD_THICKNESS, rows[i][0], 3), rows[i][1], 1e-3);
    assert_rounds_to(value_at(name, set, ICE_FIELD_VX, rows[i][0], 3), rows[i][2], 1e-3);
  }
}

/* The figures are for a spreading constant that was rounded from 2.45108e-18. */
TEST(shelf) {
  const double rows[][3] = {{0, 600, 300},
                            {50, 321.482, 559.907},
                            {100, 273.192, 658.877},
                            {250, 218.685, 823.100},
                            {500, 184.300, 976.670}};
  assert_profile("shelf", "define.C=2.45e-18 * year", rows, ICE_COUNT(rows));
  assert_rounds_to(value_at("shelf", NULL, ICE_FIELD_VX, 500, 3),
                   value_at("shelf", "define.C=2.45108e-18 * year", ICE_FIELD_VX, 500, 3), 1e-3);
}

TEST(accumulating_shelf) {
  const double rows[][3] = {
      {0, 500, 50}, {50, 289.807, 138.023}, {100, 282.023, 195.019}, {200, 279.740, 303.854}};
  assert_profile("accumulating-shelf", NULL, rows, ICE_COUNT(rows));
}

TEST(advancing_shelf) {
  assert_rounds_to(value_at("advancing-shelf", NULL, ICE_FIELD_ICE_LEVELSET, 25, 3), 0, 1e-3);
  assert_rounds_to(value_at("advancing-shelf", "define.age=300", ICE_FIELD_ICE_LEVELSET, 231.3, 3),
                   0, 100);
}

TEST(bodvarsson) {
  const double rows[][3] = {{0, 3000, 0}, {450, 570, 450}};
  assert_profile("bodvarsson", NULL, rows, ICE_COUNT(rows));
  assert_rounds_to(value_at("bodvarsson", NULL, ICE_FIELD_FRICTION_COEFFICIENT, 0, 0) / 31556926,
                   2.4e-5 * 910 * 9.81 * 3000, 1e-9);
}

TEST(both_components_of_the_spiral_vary_both_ways) {
  for (ice_field_id id = ICE_FIELD_VX; id <= ICE_FIELD_VY; id++) {
    const double here = value_at("spiral", NULL, id, 40, 0);
    assert_rounds_to(here, id == ICE_FIELD_VX ? 100 : 150, 1e-9);
    assert_true(fabs(value_at("spiral", NULL, id, 50, 0) - here) > 10);
    assert_true(fabs(value_at("spiral", NULL, id, 40, 10) - here) > 10);
  }
}

/* On a regular grid along the axes, every wall would be a constraint on one component. */
TEST(meshes_are_irregular_and_turned) {
  const ice_case *c = ice_case_named("linear-shelf");
  ice_problem problem;
  ice_error err = {0};
  if (ice_case_open(c, 1, &ice_comm_alone, (ice_request){0}, &problem, &err) ||
      ice_case_load(c, &problem, &err))
    fail_msg("%s", err.message);
  const ice_mesh *mesh = &problem.mesh;
  const ice_global *wall = ice_mesh_boundary(mesh, "south")->edges[0];
  assert_rounds_to(atan2(mesh->y[wall[1]] - mesh->y[wall[0]], mesh->x[wall[1]] - mesh->x[wall[0]]),
                   0.5, 1e-9);

  int clockwise = 0;
  double least = INFINITY, most = 0, total = 0;
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const double area = mesh_twice_area(mesh, f) / 2;
    clockwise += area < 0;
    least = fmin(least, fabs(area));
    most = fmax(most, fabs(area));
    total += fabs(area);
  }
  assert_in_range(clockwise, mesh->faces.count / 3, 2 * mesh->faces.count / 3);
  assert_true(most > 2 * least);
  assert_rounds_to(total, 20e3 * 10e3, 1e-3); /* so no triangle is folded over another */
  ice_problem_free(&problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plastic_stream),
      cmocka_unit_test(channel),
      cmocka_unit_test(shelf),
      cmocka_unit_test(accumulating_shelf),
      cmocka_unit_test(advancing_shelf),
      cmocka_unit_test(bodvarsson),
      cmocka_unit_test(both_components_of_the_spiral_vary_both_ways),
      cmocka_unit_test(meshes_are_irregular_and_turned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
