#include "conformance.h"

static double residual_norm(random_recipe recipe) {
  yardstick y;
  yardstick_create(&y, recipe);
  const double norm = y.expected.norm;
  yardstick_free(&y);
  return norm;
}

static void assert_all_differ(const double *values, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      if (!(fabs(values[i] - values[j]) > 1e-6 * values[i])) fail_msg("%d is like %d", i, j);
}

/* Otherwise a back end could ignore one of these choices, and conform. */
TEST(every_law_and_scheme_shows_in_the_residual) {
  const int n_laws = count_friction_laws();
  assert_true(n_laws > ICE_REGULARIZED_COULOMB_PRESSURE);
  double *by_law = ice_alloc(n_laws, sizeof *by_law), by_scheme[ICE_TOUCHING_CORNERS + 1];
  for (int i = 0; i < n_laws; i++) by_law[i] = residual_norm((random_recipe){.law = i});
  for (int i = 0; i < ICE_COUNT(by_scheme); i++)
    by_scheme[i] = residual_norm((random_recipe){.grounding = i});
  assert_all_differ(by_law, n_laws);
  assert_all_differ(by_scheme, ICE_COUNT(by_scheme));
  free(by_law);
}

TEST(random_problems_have_every_kind_of_constraint) {
  ice_problem problem;
  random_problem(&problem, (random_recipe){0});
  trial t;
  ice_error err = {0};
  assert_int_equal(trial_start(&t, &problem, ICE_BACKEND_CPU, 0, &err), ICE_OK);
  enum { OBLIQUE = ICE_ALONG_Y + 1 };
  int count[OBLIQUE - ICE_DIRICHLET + 1] = {0};
  for (ice_local v = 0; v < t.model.state.domain.n_owned; v++)
    count[ice_min(t.model.state.sheet.constraint[v], OBLIQUE) - ICE_DIRICHLET]++;
  for (int kind = 0; kind < ICE_COUNT(count); kind++) assert_true(count[kind] > 0);
  ice_model_free(&t.model);
  ice_problem_free(&problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_law_and_scheme_shows_in_the_residual),
      cmocka_unit_test(random_problems_have_every_kind_of_constraint),
  };
  return cmocka_run_group_tests(tests, NULL, NULL) + run_conformance_tests(ICE_BACKEND_CPU);
}
