/* What each friction law says of itself, against what its function does. */
#include "random_problem.h"

static const double M = 2.5, R = 0.7;

/* The basal stress of a uniform glacier [Pa], in which every field has a value. */
static double stress_at(const ice_glacier *glacier, double speed) {
  const ice_element element = {0};
  const ice_drag drag = ice_friction_at(glacier, element, ice_quadrature_point(0), 1);
  return speed * ice_drag_coefficient(ice_element_drag_law(glacier, element), drag, speed * speed);
}

static ice_glacier uniform_glacier(ice_friction_law law) {
  ice_glacier glacier = {.physics.friction_law = law};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    glacier.fields[id] = ice_field_uniform(typical_friction(law, id, RANDOM_STRESS, M, R));
  glacier.fields[ICE_FIELD_FRICTION_EXPONENT].uniform = M;
  glacier.fields[ICE_FIELD_PRESSURE_EXPONENT].uniform = R;
  glacier.fields[ICE_FIELD_EFFECTIVE_PRESSURE].uniform = RANDOM_PRESSURE;
  return glacier;
}

/* On both sides of any Coulomb limit. */
static const double speeds[] = {1e-7, 1e-3};

TEST(a_law_reads_just_the_fields_that_it_names) {
  for (ice_friction_law law = 0; law < count_friction_laws(); law++)
    for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
      const ice_glacier glacier = uniform_glacier(law);
      ice_glacier changed = glacier;
      changed.fields[id].uniform *= 1.1;
      bool matters = false;
      for (int i = 0; i < ICE_COUNT(speeds); i++)
        matters |= stress_at(&changed, speeds[i]) != stress_at(&glacier, speeds[i]);
      const bool is_named = id == ICE_FIELD_EFFECTIVE_PRESSURE
                                ? ice_friction_table[law].reads_pressure
                                : ice_friction_needs(law, id);
      if (matters != is_named)
        fail_msg("law %d %s %s", law,
                 matters ? "reads, but does not name," : "names, but does not read,",
                 ice_field_table[id].key);
    }
}

/* In other units of pressure and of speed, the law must give the same stress. */
TEST(the_units_of_a_law_are_those_of_its_formula) {
  const double pressure = 7, speed = 3;
  for (ice_friction_law law = 0; law < count_friction_laws(); law++) {
    const ice_glacier glacier = uniform_glacier(law);
    ice_glacier scaled = glacier;
    for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
      const ice_quantity quantity = ice_field_table[id].quantity;
      const ice_friction_unit unit = ice_friction_table[law].unit[id];
      scaled.fields[id].uniform *=
          quantity == ICE_UNIT_PRESSURE ? pressure
          : quantity == ICE_UNIT_SPEED
              ? speed
              : pow(pressure, unit.pressure - (unit.less_r ? R : 0)) * pow(speed, unit.speed / M);
    }
    for (int i = 0; i < ICE_COUNT(speeds); i++) {
      const double ratio = stress_at(&scaled, speed * speeds[i]) / stress_at(&glacier, speeds[i]);
      if (!(fabs(ratio / pressure - 1) < 1e-12)) fail_msg("law %d has other units", law);
    }
  }
}

/* The fingerprint in a checkpoint holds the number of its law. */
TEST(laws_keep_their_numbers) {
  const char *const released[] = {"weertman",
                                  "budd",
                                  "budd_coulomb",
                                  "tsai",
                                  "schoof",
                                  "regularized_coulomb",
                                  "regularized_coulomb_pressure"};
  for (int law = 0; law < ICE_COUNT(released); law++)
    assert_string_equal(ice_key_named("friction.law")->choices[law], released[law]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_law_reads_just_the_fields_that_it_names),
      cmocka_unit_test(the_units_of_a_law_are_those_of_its_formula),
      cmocka_unit_test(laws_keep_their_numbers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
