/* A sweep's short cuts against their definitions, and its update of a vertex on one spring. */
#include "random_mesh.h"

#include "backend/sweep.h"
#include "physics/friction.h"

static void assert_within(double found, double expected, double tolerance) {
  if (!(fabs(found - expected) <= tolerance)) fail_msg("%.17g is not %.17g", found, expected);
}

TEST(membrane_bounds_are_the_absolute_row_sums) {
  uint64_t seed = 1;
  for (int attempt = 0; attempt < 100; attempt++) {
    const ice_shape shape = ice_triangle_shape(random_corners(&seed, 1)); /* obtuse ones too */
    double sum_x[3] = {0}, sum_y[3] = {0};
    for (int column = 0; column < 6; column++) {
      ice_corner_vectors unit = {0};
      (column < 3 ? &unit.x : &unit.y)->at[column % 3] = 1;
      const ice_corner_vectors force =
          ice_membrane_forces(shape, ice_scaled_strain_rate(shape, unit), 3);
      for (int i = 0; i < 3; i++) sum_x[i] += fabs(force.x.at[i]), sum_y[i] += fabs(force.y.at[i]);
    }
    ice_resistance resistance;
    ice_membrane_bounds(&resistance, shape, 3);
    for (int i = 0; i < 3; i++) {
      assert_within(resistance.bound_x[i], sum_x[i], 1e-5 * sum_x[i]);
      assert_within(resistance.bound_y[i], sum_y[i], 1e-5 * sum_y[i]);
    }
  }
}

TEST(whole_drag_is_that_of_the_three_points) {
  uint64_t seed = 1;
  const ice_drag drag[3] = {{1, 0.5}, {0, 0.7}, {3, 2}};
  for (ice_drag_form form = 0; form <= ICE_DRAG_SATURATING; form++) {
    const ice_drag_law law = {form, {ICE_EXPONENT_ANY, 0.4}, 0.1};
    const ice_corner_vectors u = random_corners(&seed, 1);
    ice_resistance whole = {0}, points = {0};
    ice_add_whole_drag(&whole, law, drag, u);
    for (int q = 0; q < 3; q++) ice_add_drag(&points, law, drag[q], ice_quadrature_point(q), u);
    for (int i = 0; i < 3; i++) {
      assert_within(whole.force.x.at[i], points.force.x.at[i], 1e-14);
      assert_within(whole.force.y.at[i], points.force.y.at[i], 1e-14);
      assert_within(whole.bound_x[i], points.bound_x[i], 1e-5);
      assert_within(whole.bound_y[i], points.bound_y[i], 1e-5);
    }
  }
}

/* The largest error in the last quarter of the sweeps, as a share of the first. The stiffness is a
 * share of its bound, and the momentum is that of a fine mesh. */
static double error_left(double stiffness, float lookahead, int sweeps) {
  ice_vec2 u = {1, 0};
  ice_vec2f step = {0, 0};
  const ice_sweep sweep = {
      &u, &u, &step, .momentum = 0.999F, .gain = 3.56F, .lookahead = lookahead};
  double largest = 0;
  for (int i = 0; i < sweeps; i++) {
    const ice_balance balance = {{-stiffness * u.x, 0}, {1, 1}};
    ice_relax_vertex(&sweep, 0, u, step, balance, ICE_FREE, NULL, NULL);
    if (4 * i >= 3 * sweeps) largest = fmax(largest, fabs(u.x));
  }
  return largest;
}

TEST(looking_ahead_damps_the_stiff_modes_that_momentum_leaves_ringing) {
  const double stiffnesses[] = {0.2, 0.5, 1};
  for (int i = 0; i < ICE_COUNT(stiffnesses); i++) {
    assert_true(error_left(stiffnesses[i], 0, 400) > 0.5);
    assert_true(error_left(stiffnesses[i], 0.05F, 400) < 0.01);
  }
}

TEST(looking_ahead_does_not_hold_up_a_slow_mode) {
  const double without = error_left(1e-7, 0, 10000);
  assert_true(without < 0.05);
  assert_true(fabs(error_left(1e-7, 0.05F, 10000) / without - 1) < 0.01);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(membrane_bounds_are_the_absolute_row_sums),
      cmocka_unit_test(whole_drag_is_that_of_the_three_points),
      cmocka_unit_test(looking_ahead_damps_the_stiff_modes_that_momentum_leaves_ringing),
      cmocka_unit_test(looking_ahead_does_not_hold_up_a_slow_mode),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
