#include "random_problem.h"

#include "setup/fingerprint.h"

static void make_problem(ice_problem *problem, ice_friction_law law) {
  random_problem(problem, (random_recipe){1, 30, 20, .law = law});
}

static ice_global count_values(const ice_mesh *mesh, ice_field_id id) {
  return mesh->fields[id].values ? ice_mesh_slab(mesh, mesh->fields[id].location).count : 0;
}

/* Each value lies halfway between two floats, where its last bit would decide how it rounds. */
TEST(last_bits_do_not_count) {
  ice_problem problem;
  make_problem(&problem, ICE_SCHOOF);
  ice_field *fields = problem.mesh.fields;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    for (ice_global i = 0; i < count_values(&problem.mesh, id); i++) {
      const float below = (float)fields[id].values[i];
      fields[id].values[i] = ((double)below + nextafterf(below, INFINITY)) / 2;
    }
  const uint64_t before = ice_problem_fingerprint(&problem);
  uint64_t seed = 1;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    for (ice_global i = 0; i < count_values(&problem.mesh, id); i++)
      fields[id].values[i] *= 1 + random_between(&seed, -1e-15, 1e-15);
  assert_int_equal(ice_problem_fingerprint(&problem), before);
  ice_problem_free(&problem);
}

TEST(what_is_left_of_a_cancellation_does_not_count) {
  ice_problem problem;
  make_problem(&problem, ICE_WEERTMAN);
  double *above_flotation = problem.mesh.fields[ICE_FIELD_OCEAN_LEVELSET].values;
  above_flotation[0] = above_flotation[1] = 0;
  const uint64_t before = ice_problem_fingerprint(&problem);
  above_flotation[0] = 1e-13;
  above_flotation[1] = -1e-13;
  assert_int_equal(ice_problem_fingerprint(&problem), before);
  ice_problem_free(&problem);
}

TEST(any_one_value_counts) {
  ice_problem problem;
  make_problem(&problem, ICE_REGULARIZED_COULOMB_PRESSURE);
  const uint64_t before = ice_problem_fingerprint(&problem);
  const ice_field_id ids[] = {ICE_FIELD_THICKNESS, ICE_FIELD_GLEN_HARDNESS, ICE_FIELD_COULOMB,
                              ICE_FIELD_THRESHOLD_FACTOR};
  for (int k = 0; k < ICE_COUNT(ids); k++)
    for (ice_global i = 0; i < count_values(&problem.mesh, ids[k]); i += 7) {
      double *value = &problem.mesh.fields[ids[k]].values[i];
      const double was = *value, others[] = {was * (1 + 3e-6), 2 * was, -was, NAN};
      for (int j = 0; j < ICE_COUNT(others); j++) {
        *value = others[j];
        assert_int_not_equal(ice_problem_fingerprint(&problem), before);
      }
      *value = was;
    }
  ice_problem_free(&problem);
}

/* Or the default of a key for a new law would change every problem's fingerprint. */
TEST(fields_of_other_laws_do_not_count) {
  ice_problem problem;
  make_problem(&problem, ICE_WEERTMAN);
  const uint64_t before = ice_problem_fingerprint(&problem);
  ice_field_free(&problem.mesh.fields[ICE_FIELD_PRESSURE_EXPONENT]);
  assert_int_equal(ice_problem_fingerprint(&problem), before);
  ice_problem_free(&problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(last_bits_do_not_count),
      cmocka_unit_test(what_is_left_of_a_cancellation_does_not_count),
      cmocka_unit_test(any_one_value_counts),
      cmocka_unit_test(fields_of_other_laws_do_not_count),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
