/* A column of ice: that the speed divides so that shear and the bed bear the same stress, over far
 * more than the range of real glaciers. */
#include "support.h"

#include "physics/column.h"

static double random_size(uint64_t *seed, double decades) {
  return pow(10, random_between(seed, -decades, decades));
}

static ice_laws laws_of(double n, ice_drag_form form, double m) {
  const ice_field of_n = {ICE_UNIFORM, n, NULL}, of_m = {ICE_UNIFORM, m, NULL};
  return (ice_laws){
      {ice_exponent_kind_of(&of_n), 1 / n}, {form, {ice_exponent_kind_of(&of_m), 1 / m}, 0}, true};
}

/* Returns the largest relative difference between the two stresses. */
static double imbalance(ice_laws laws, double decades) {
  uint64_t seed = 1;
  double largest = 0;
  for (int attempt = 0; attempt < 20000; attempt++) {
    const ice_drag drag = {random_size(&seed, decades), random_size(&seed, decades)};
    const ice_shear shear = {1, random_size(&seed, decades)};
    const double rate_squared = random_size(&seed, 2 * decades);
    const ice_column_flow flow = ice_solve_column(laws, drag, shear, rate_squared, 1);
    if (flow.sliding < 1e-30 || flow.shearing < 1e-30) continue; /* as good as frozen, or afloat */
    const double of_bed =
        flow.sliding * ice_drag_coefficient(laws.drag, drag, flow.sliding * flow.sliding);
    const double difference = fabs(flow.beta / of_bed - 1);
    if (!(difference <= largest)) largest = isnan(difference) ? INFINITY : difference;
  }
  return largest;
}

TEST(shear_and_bed_bear_the_same_stress) {
  const double exponents[] = {0.5, 1, 1.8, 3, 4, 10};
  double largest = 0;
  for (int i = 1; i < ICE_COUNT(exponents); i++)
    for (ice_drag_form form = 0; form <= ICE_DRAG_SATURATING; form++)
      for (int j = 0; j < ICE_COUNT(exponents); j++)
        for (int decades = 1; decades <= 8; decades *= 2) {
          const double off = imbalance(laws_of(exponents[i], form, exponents[j]), decades);
          if (!(off < 1e-13))
            fail_msg("n = %g, form %d, m = %g: off by %g", exponents[i], form, exponents[j], off);
          largest = fmax(largest, off);
        }
  print_message("largest relative difference: %.1e\n", largest);
}

/* Below a limit that is reached at once, as that of a purely plastic bed is. */
TEST(a_bed_that_does_not_give_is_a_frozen_one) {
  const double exponents[] = {3, 4};
  for (int i = 0; i < ICE_COUNT(exponents); i++) {
    const ice_laws laws = laws_of(exponents[i], ICE_DRAG_SATURATING, 3);
    const ice_column_flow flow =
        ice_solve_column(laws, (ice_drag){5, 0}, (ice_shear){1, 1}, 1e-30, 1);
    assert_true(flow.sliding < 1e-18);
    assert_true(fabs(flow.beta - 2) < 1e-12);
    assert_true(fabs(ice_column_slope(flow) * exponents[i] - 1) < 1e-12);
  }
}

TEST(a_column_without_drag_adds_nothing) {
  for (ice_drag_form form = 0; form <= ICE_DRAG_SATURATING; form++)
    for (int n = 3; n <= 4; n++)
      for (int m = 1; m <= 3; m++) {
        const ice_column_flow flow =
            ice_solve_column(laws_of(n, form, m), (ice_drag){0, 0}, (ice_shear){1, 1}, 1, 1);
        assert_true(flow.beta == 0 && flow.weight == 0 && flow.sliding > 1 - 1e-15);
        assert_true(isfinite(flow.by_bed + flow.by_speed + flow.shear_softening));
      }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shear_and_bed_bear_the_same_stress),
      cmocka_unit_test(a_bed_that_does_not_give_is_a_frozen_one),
      cmocka_unit_test(a_column_without_drag_adds_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
