/* The update of a sweep, on a vertex that hangs on one spring. */
#include "support.h"

#include "backend/sweep.h"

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
    ice_relax_vertex(&sweep, 0, u, balance, ICE_FREE, NULL, NULL);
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
      cmocka_unit_test(looking_ahead_damps_the_stiff_modes_that_momentum_leaves_ringing),
      cmocka_unit_test(looking_ahead_does_not_hold_up_a_slow_mode),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
