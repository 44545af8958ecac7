#include "base/units.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const double year = 31556926;

static double factor_of(ice_quantity quantity, const char *unit) {
  ice_error err = {0};
  double factor = 0;
  if (ice_unit_factor(quantity, unit, (ice_unit_basis){year, 917}, &factor, &err))
    fail_msg("%s", err.message);
  return factor;
}

static void every_spelling_of_a_speed_gives_the_same_bits(void **state) {
  (void)state;
  const char *const spellings[] = {
      NULL,        "",           "m/yr",           "m/y",      "m/a",         "meter/year",
      "m a-1",     "m yr^-1",    "m year-1",       "m.yr-1",   "m yr**-1",    "m yr^{-1}",
      "m yr^(-1)", "m·a⁻¹",      " m / yr ",       "m ice/yr", "Meters/Year", "metres per year",
      "[m/yr]",    "m a\u22121", "m common_year-1"};
  for (int i = 0; i < ICE_COUNT(spellings); i++)
    assert_true(factor_of(ICE_UNIT_SPEED, spellings[i]) == 1 / year);
}

static void a_mass_balance_becomes_ice(void **state) {
  (void)state;
  const struct {
    double metres_a_year;
    const char *spellings[12];
  } cases[] = {
      {1,
       {"", "m/yr", "m ice/yr", "m of ice per year", "m i.e. a-1", "mie/yr", "m ice eq. yr-1",
        "m/yr (ice equivalent)"}},
      {1 / 917.0,
       {"kg m-2 yr-1", "kg/m2/yr", "kg m^-2 year^-1", "kg/(m2 a)", "mm w.e./yr", "mm w.e. per year",
        "mmWE/yr", "mm we a-1", "mm.w.e.yr-1"}},
      {1000 / 917.0,
       {"m w.e. a-1", "m w.e.a-1", "mwe/yr", "m/yr w.e.", "m of water equivalent per year",
        "m water eq. yr-1"}},
      {12 / 917.0, {"mm w.e./month", "kg m-2 mon-1"}},
      {year / 86400 / 917, {"mmWE/day", "kg m-2 d-1"}},
      {year / 917, {"kg m-2 s-1", "kg m**-2 s**-1", "kg/m^2/s"}},
      {year, {"m s-1", "SI"}},
  };
  for (int i = 0; i < ICE_COUNT(cases); i++)
    for (const char *const *unit = cases[i].spellings; *unit; unit++)
      if (fabs(factor_of(ICE_UNIT_MASS_BALANCE, *unit) * year / cases[i].metres_a_year - 1) > 1e-14)
        fail_msg("%s", *unit);
}

static void units_convert_to_si(void **state) {
  (void)state;
  const struct {
    ice_quantity quantity;
    const char *unit;
    double factor;
  } cases[] = {
      {ICE_UNIT_PURE_NUMBER, "1", 1},
      {ICE_UNIT_PURE_NUMBER, "dimensionless", 1},
      {ICE_UNIT_LENGTH, "km", 1000},
      {ICE_UNIT_LENGTH, "metres ice", 1},
      {ICE_UNIT_LENGTH, "m (ice equivalent)", 1},
      {ICE_UNIT_LENGTH, "m a.s.l", 1},
      {ICE_UNIT_LENGTH, "masl", 1},
      {ICE_UNIT_AREA, "km2", 1e6},
      {ICE_UNIT_SPEED, "m s-1", 1},
      {ICE_UNIT_SPEED, "km/yr", 1000 / year},
      {ICE_UNIT_SPEED, "m/d", 1 / 86400.0},
      {ICE_UNIT_STRAIN_RATE, "/yr", 1 / year},
      {ICE_UNIT_STRAIN_RATE, "1/s", 1},
      {ICE_UNIT_MODEL_TIME, "kyr", 1000 * year},
      {ICE_UNIT_YEAR_LENGTH, "days", 86400},
      {ICE_UNIT_WALL_TIME, "min", 60},
      {ICE_UNIT_DENSITY, "g/cm^3", 1000},
      {ICE_UNIT_ACCELERATION, "m/s²", 1},
      {ICE_UNIT_PRESSURE, "MPa", 1e6},
      {ICE_UNIT_PRESSURE, "N m^-2", 1},
      {ICE_UNIT_VISCOSITY, "MPa yr", 1e6 * year},
      {ICE_UNIT_HARDNESS, "Pa s^(1/3)", 1},
      {ICE_UNIT_HARDNESS, "Pa s^1/3", 1},
      {ICE_UNIT_HARDNESS, "kPa s^(1/n)", 1000},
      {ICE_UNIT_HARDNESS, "MPa yr^(1/3)", 1e6 * cbrt(year)},
      {ICE_UNIT_LAW_CONSTANT, "SI", 1},
      {ICE_UNIT_LAW_CONSTANT, "Pa m^(-1/3) s^(1/3)", 1},
      {ICE_UNIT_LAW_CONSTANT, "Pa (s/m)^(1/m)", 1},
      {ICE_UNIT_LAW_CONSTANT, "Pa yr/m", year},
      {ICE_UNIT_LAW_CONSTANT, "kPa (km/yr)^(-1/3)", 100 * cbrt(year)},
      {ICE_UNIT_LEVELSET, "km", 1},
      {ICE_UNIT_LEVELSET, "flag", 1},
  };
  for (int i = 0; i < ICE_COUNT(cases); i++) {
    const double factor = factor_of(cases[i].quantity, cases[i].unit);
    if (!(fabs(factor / cases[i].factor - 1) < 1e-14)) fail_msg("%s: %g", cases[i].unit, factor);
  }
}

static void the_bare_unit_reads_back(void **state) {
  (void)state;
  for (ice_quantity quantity = ICE_UNIT_PURE_NUMBER; quantity <= ICE_UNIT_LEVELSET; quantity++)
    assert_true(factor_of(quantity, ice_deck_unit(quantity)) ==
                ice_deck_unit_factor(quantity, year));
}

static void wrong_units_are_refused_by_name(void **state) {
  (void)state;
  const struct {
    ice_quantity quantity;
    const char *unit, *message;
  } cases[] = {
      {ICE_UNIT_LENGTH, "furlong", "'furlong' is not a known unit of a length; use m or km"},
      {ICE_UNIT_LENGTH, "m/yr", "'m/yr' does not measure a length"},
      {ICE_UNIT_LENGTH, "m w.e.", "does not measure a length"},
      {ICE_UNIT_SPEED, "kg m-2 s-1", "does not measure a speed"},
      {ICE_UNIT_MASS_BALANCE, "mm w.e.", "does not measure a mass balance"},
      {ICE_UNIT_MASS_BALANCE, "Gt/yr", "not a known unit"},
      {ICE_UNIT_MASS_BALANCE, "Pa s/m", "does not measure a mass balance"},
      {ICE_UNIT_LENGTH, "1000 m", "not a known unit"},
      {ICE_UNIT_LENGTH, "m^", "not a known unit"},
      {ICE_UNIT_LENGTH, "m/", "not a known unit"},
      {ICE_UNIT_LENGTH, "(m", "not a known unit"},
      {ICE_UNIT_LENGTH, "((((((((((m))))))))))", "not a known unit"},
      {ICE_UNIT_SPEED, "ms-1", "not a known unit"},
      {ICE_UNIT_WALL_TIME, "", "needs a unit"},
      {ICE_UNIT_WALL_TIME, "m", "does not measure a wall-clock time"},
      {ICE_UNIT_YEAR_LENGTH, "yr", "use s or d"},
      {ICE_UNIT_HARDNESS, "Pa^-3 s^-1", "does not measure a hardness"},
      {ICE_UNIT_HARDNESS, "Pa", "does not measure a hardness"},
      {ICE_UNIT_HARDNESS, "Pa yr^(1/n)", "needs a number in place of the letter"},
      {ICE_UNIT_LAW_CONSTANT, "km", "does not measure a friction constant"},
  };
  for (int i = 0; i < ICE_COUNT(cases); i++) {
    ice_error err = {0};
    double factor = 0;
    assert_int_equal(ice_unit_factor(cases[i].quantity, cases[i].unit, (ice_unit_basis){year, 917},
                                     &factor, &err),
                     ICE_BAD_INPUT);
    if (!strstr(err.message, cases[i].message)) fail_msg("%s", err.message);
  }
}

static void a_unit_tells_its_quantity(void **state) {
  (void)state;
  ice_quantity quantity;
  assert_true(ice_unit_identify("km/d", &quantity) && quantity == ICE_UNIT_SPEED);
  assert_true(ice_unit_identify("h", &quantity) && quantity == ICE_UNIT_MODEL_TIME);
  assert_true(ice_unit_identify("Pa s^(1/3)", &quantity) && quantity == ICE_UNIT_HARDNESS);
  assert_true(ice_unit_identify("kg m-2 s-1", &quantity) && quantity == ICE_UNIT_MASS_BALANCE);
  assert_true(ice_unit_identify("Pa s m-1", &quantity) && quantity == ICE_UNIT_LAW_CONSTANT);
  assert_false(ice_unit_identify("x", &quantity));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_of_a_speed_gives_the_same_bits),
      cmocka_unit_test(a_mass_balance_becomes_ice),
      cmocka_unit_test(units_convert_to_si),
      cmocka_unit_test(the_bare_unit_reads_back),
      cmocka_unit_test(wrong_units_are_refused_by_name),
      cmocka_unit_test(a_unit_tells_its_quantity),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
