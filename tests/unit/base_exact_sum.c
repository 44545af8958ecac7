#include "support.h"

#include "base/exact_sum.h"

#include <float.h>

static double sum_of(const double *terms, int count) {
  ice_exact_sum sum = {0};
  for (int i = 0; i < count; i++) ice_exact_sum_add(&sum, terms[i]);
  return ice_exact_sum_value(&sum);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, ICE_COUNT(((double[]){__VA_ARGS__})))

/* Of either sign, and any size from subnormal to 2^1000. */
static double random_double(uint64_t *seed) {
  return ldexp(random_between(seed, -1, 1), random_below(seed, 2070) - 1070);
}

TEST(one_term_comes_back_unchanged) {
  const double edges[] = {0, 1, DBL_MIN, DBL_TRUE_MIN, DBL_MAX / 2, 1 - DBL_EPSILON / 2};
  for (int i = 0; i < ICE_COUNT(edges); i++) {
    assert_true(SUM(edges[i]) == edges[i]);
    assert_true(SUM(-edges[i]) == -edges[i]);
  }
  uint64_t seed = 1;
  for (int i = 0; i < 10000; i++) {
    const double term = random_double(&seed);
    assert_true(SUM(term) == term);
  }
}

TEST(cancellation_loses_nothing) {
  assert_true(SUM(1e300, 1e-300, -1e300) == 1e-300);
  assert_true(SUM(DBL_MAX, DBL_MAX, -3, -DBL_MAX, -DBL_MAX) == -3);
  assert_true(SUM(0.1, 0.2, -0.3) == 0x1p-55);
}

TEST(small_terms_add_up) {
  ice_exact_sum sum = {0};
  ice_exact_sum_add(&sum, 1);
  for (int i = 0; i < 1 << 20; i++) ice_exact_sum_add(&sum, 0x1p-60);
  assert_true(ice_exact_sum_value(&sum) == 1 + 0x1p-40);
}

TEST(order_and_grouping_do_not_matter) {
  enum { COUNT = 1000, PARTS = 7 };
  double terms[COUNT];
  uint64_t seed = 2;
  for (int i = 0; i < COUNT; i++) terms[i] = ldexp(random_between(&seed, -1, 1), i % 60);
  ice_exact_sum parts[PARTS] = {0};
  for (int i = COUNT - 1; i >= 0; i--)
    ice_exact_sum_add(&parts[random_below(&seed, PARTS)], terms[i]);
  for (int p = 1; p < PARTS; p++) ice_exact_sum_merge(&parts[0], &parts[p]);
  assert_true(ice_exact_sum_value(&parts[0]) == sum_of(terms, COUNT));
}

TEST(a_term_that_is_not_finite_shows) {
  assert_true(isnan(SUM(1, NAN)));
  assert_true(isnan(SUM(-INFINITY, 1)));
  assert_true(isnan(SUM(INFINITY, -INFINITY)));
  assert_false(isfinite(SUM(DBL_MAX, DBL_MAX)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_term_comes_back_unchanged),
      cmocka_unit_test(cancellation_loses_nothing),
      cmocka_unit_test(small_terms_add_up),
      cmocka_unit_test(order_and_grouping_do_not_matter),
      cmocka_unit_test(a_term_that_is_not_finite_shows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
