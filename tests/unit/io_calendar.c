#include "support.h"

#include "io/cf/calendar.h"

TEST(dates_become_years_and_shares_of_them) {
  static const struct {
    const char *units, *calendar;
    double value, year;
  } cases[] = {
      {"", "", -325000, -325000},
      {"1", "", 2015, 2015},
      {"ka", "", -21, -21000},
      {"s", "", 1.5e7, 0.5},
      {"years since 2000-01-01", "", 15.5, 2015.5},
      {"decimal years", "", 7, 7},
      {"Milliseconds Since 2000-1-1", "360_day", 15552e6, 2000.5},
      {"common_years since 0-1-1 0:0:0", "noleap", 7, 7},
      {"months since 2000-07-01", "360_day", 6, 2001},
      {"days since 2015-01-01", "365_day", -365 * 3 + 73, 2012.2},
      {"days since 2015-03-01", "all_leap", 0, 2015 + 60 / 366.0},
      {"days since 1950-01-01 00:00:00.0", "", 18262, 2000},
      {"days since 1900-01-01", "gregorian", 365, 1901},
      {"days since 1900-01-01", "julian", 366, 1901},
      {"days since 2000-03-01T12:00:00Z", "standard", 0, 2000 + 60.5 / 366},
      {"DAYS since 1947/09/01 00:00 +0:00", "", 122, 1948},
      {"hours since 2000-01-01 00:00:00 -6:00", "", -6, 2000},
      {"minutes since 2000-01-01T05:30+0530", "", 0, 2000},
      {"seconds since 1970-01-01", "proleptic_gregorian", 946684800, 2000},
      {"seconds since 1-1-1", "365_day", -1e5 * 365 * 86400, -99999},
      {"days since -4000-01-01", "proleptic_gregorian", 146097, -3600},
      {"hours since 1-1-1 00:00:0.0", "standard", 17067072, 1948}, /* as NCEP's reanalysis starts */
      {"days since 1582-10-15", "standard", 78, 1583},
  };
  for (int i = 0; i < ICE_COUNT(cases); i++) {
    ice_error err = {0};
    double value = cases[i].value;
    ice_calendar_to_years(cases[i].units, cases[i].calendar, 3e7, &value, 1, &err);
    assert_string_equal(err.message, "");
    if (!(fabs(value - cases[i].year) < 1e-10)) fail_msg("%s: %.15g", cases[i].units, value);
  }
}

TEST(what_cannot_be_read_is_refused_by_name) {
  static const char *const cases[][3] = {
      {"fortnights since 2000-01-01", "", "'fortnights' is not a known unit"},
      {"m", "", "does not measure a time"},
      {"day as %Y%m%d.%f", "", "0 is no 'day as %Y%m%d.%f'"},
      {"days since 2000-01-01", "mayan", "the calendar 'mayan'"},
      {"days since the start", "", "names no date"},
      {"days since 15-JAN-1901", "", "names no date"},
      {"days since 01-01-1950", "", "names no date"},
      {"days since 2000-13-01", "", "names no date"},
      {"days since", "", "names no date"}};
  for (int i = 0; i < ICE_COUNT(cases); i++) {
    ice_error err = {0};
    ice_calendar_to_years(cases[i][0], cases[i][1], 3e7, &(double){0}, 1, &err);
    assert_contains(err.message, cases[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(dates_become_years_and_shares_of_them),
                                     cmocka_unit_test(what_cannot_be_read_is_refused_by_name)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
