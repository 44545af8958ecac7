#include "io/cf/calendar.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double DAY = 86400; /* [s] */

/* The standard calendar is Julian up to 4 October 1582, which the 15th follows. */
typedef enum { STANDARD, GREGORIAN, JULIAN, DAYS_360, DAYS_365, DAYS_366 } calendar_kind;

static const struct {
  const char *name;
  calendar_kind kind;
} calendars[] = {{"", STANDARD},          {"standard", STANDARD},
                 {"gregorian", STANDARD}, {"proleptic_gregorian", GREGORIAN},
                 {"julian", JULIAN},      {"360_day", DAYS_360},
                 {"365_day", DAYS_365},   {"noleap", DAYS_365},
                 {"no_leap", DAYS_365},   {"none", DAYS_365},
                 {"366_day", DAYS_366},   {"all_leap", DAYS_366}};

/* The number of the day on which a year begins. There is a year 0. */
static double first_day(calendar_kind kind, double year) {
  const double past = year - 1, julian = 365 * past + floor(past / 4) - 2;
  const double gregorian = julian + 2 - floor(past / 100) + floor(past / 400);
  switch (kind) {
  case STANDARD: return year <= 1582 ? julian : gregorian;
  case GREGORIAN: return gregorian;
  case JULIAN: return julian;
  case DAYS_360: return 360 * past;
  case DAYS_365: return 365 * past;
  default: return 366 * past;
  }
}

static double days_in(calendar_kind kind, double year) {
  return first_day(kind, year + 1) - first_day(kind, year);
}

static double year_of(calendar_kind kind, double day) {
  const double mean_length = (first_day(kind, 2400) - first_day(kind, 2000)) / 400;
  double year = floor(day / mean_length) + 1;
  for (int pass = 0; pass < 2; pass++) year += floor((day - first_day(kind, year)) / mean_length);
  year += (day >= first_day(kind, year + 1)) - (day < first_day(kind, year));
  return year + (day - first_day(kind, year)) / days_in(kind, year);
}

/* How far a zone such as "-6", "+05:30" or "UTC+0100" is ahead of UTC [s]. */
static double zone_offset(const char *zone) {
  zone += strcspn(zone, "+-");
  if (!*zone || !isdigit((unsigned char)zone[1])) return 0;
  char *end = NULL;
  const double number = (double)strtol(zone + 1, &end, 10);
  const double minutes = end - zone > 3 ? 60 * floor(number / 100) + fmod(number, 100)
                                        : 60 * number + (*end == ':' ? strtod(end + 1, NULL) : 0);
  return (*zone == '-' ? -60 : 60) * minutes;
}

/* Reads "YEAR[-MONTH[-DAY[ HOUR[:MINUTE[:SECOND]][ ZONE]]]]". NaN if it is no date. */
static double day_of(calendar_kind kind, const char *date) {
  static const char *const separators[] = {" ", "-/", "-/", " T_", ":", ":"};
  static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  enum { YEAR, MONTH, DAY_OF_MONTH, HOUR, MINUTE, SECOND, PARTS };
  double part[PARTS] = {NAN, 1, 1};
  for (int i = YEAR; i < PARTS && *date && strchr(separators[i], *date); i++) {
    date += strspn(date, separators[i]);
    const bool is_number = isdigit((unsigned char)date[i == YEAR && *date == '-']);
    if (!is_number && i < HOUR) return NAN;
    if (!is_number) break;
    char *end = NULL;
    part[i] = strtod(date, &end);
    date = end;
  }
  const double year = part[YEAR];
  if (!(fabs(year) < 1e7) || year != floor(year) || part[MONTH] < 1 || part[MONTH] > 12 ||
      part[DAY_OF_MONTH] < 1 || part[DAY_OF_MONTH] > 31)
    return NAN;
  const int month = (int)part[MONTH];
  double day =
      (kind == DAYS_360 ? 30 * (month - 1) : days_before[month - 1]) + part[DAY_OF_MONTH] - 1;
  if (month > 2 && days_in(kind, year) == 366) day++;
  if (kind == STANDARD && year == 1582 && day >= days_before[9] + 14) day -= 10;
  const double seconds = 3600 * part[HOUR] + 60 * part[MINUTE] + part[SECOND] - zone_offset(date);
  return first_day(kind, year) + day + seconds / DAY;
}

static ice_status find_calendar(const char *name, calendar_kind *kind, ice_error *err) {
  for (int i = 0; i < ICE_COUNT(calendars); i++)
    if (strcasecmp(name, calendars[i].name) == 0) {
      *kind = calendars[i].kind;
      return ICE_OK;
    }
  return ice_fail(err, ICE_BAD_INPUT,
                  "the calendar '%.80s' is unknown; use standard, proleptic_gregorian, julian, "
                  "360_day, 365_day or 366_day",
                  name);
}

/* The seconds in a unit, and whether it is made of years, whatever their length. */
static ice_status measure(const char *unit, double year, double *seconds, bool *in_years,
                          ice_error *err) {
  double in_longer_year = 0;
  ice_unit_factor(ICE_UNIT_MODEL_TIME, unit, (ice_unit_basis){.year = year}, seconds, err);
  ice_unit_factor(ICE_UNIT_MODEL_TIME, unit, (ice_unit_basis){.year = 2 * year}, &in_longer_year,
                  err);
  *in_years = in_longer_year != *seconds;
  return err->status;
}

/* NaN if the digits are no date. */
static double year_in_digits(const char *units, calendar_kind kind, double number) {
  const bool has_day = strstr(units, "%d");
  if (!strstr(units, "%m")) return number;
  const double months = has_day ? floor(number / 100) : number;
  const double year = floor(months / 100), month = months - 100 * year;
  if (!has_day) return month >= 1 && month < 13 ? year + (month - 1) / 12 : NAN;
  char *date = ice_text_format(" %.0f-%.0f-%.0f", year, month, floor(number - 100 * months));
  const double day = day_of(kind, date) + (number - floor(number));
  free(date);
  return year_of(kind, day);
}

static ice_status convert_digits(const char *units, const char *calendar, double *values,
                                 int64_t count, ice_error *err) {
  calendar_kind kind = STANDARD;
  find_calendar(calendar, &kind, err);
  for (int64_t i = 0; i < count && !err->status; i++) {
    const double number = values[i];
    values[i] = year_in_digits(units, kind, number);
    if (isnan(values[i]) && !isnan(number))
      ice_fail(err, ICE_BAD_INPUT, "%.15g is no '%.80s'; correct it", number, units);
  }
  return err->status;
}

ice_status ice_calendar_to_years(const char *units, const char *calendar, double year,
                                 double *values, int64_t count, ice_error *err) {
  static const char SINCE[] = " since";
  if (strstr(units, " as %Y")) return convert_digits(units, calendar, values, count, err);
  if (strcmp(units, "1") == 0) units = "";
  const char *since = strcasestr(units, SINCE);
  const size_t length = since ? (size_t)(since - units) : strlen(units);
  char *unit = ice_text_format("%.*s", (int)length, units);
  double seconds = 0;
  bool in_years = false;
  measure(unit, year, &seconds, &in_years, err);
  free(unit);
  calendar_kind kind = STANDARD;
  if (err->status || (since && find_calendar(calendar, &kind, err))) return err->status;

  const double origin = day_of(kind, since ? since + strlen(SINCE) : " 0");
  if (isnan(origin))
    return ice_fail(err, ICE_BAD_INPUT,
                    "'%.80s' names no date; write it as in 'days since 2015-01-01'", units);
  for (int64_t i = 0; i < count; i++)
    values[i] = in_years ? year_of(kind, origin) + values[i] * (seconds / year)
                : since  ? year_of(kind, origin + values[i] * seconds / DAY)
                         : values[i] * seconds / year;
  return ICE_OK;
}
