#include "io/cf/time_marks.h"

#include "io/cf/calendar.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

bool ice_has_dates(const ice_dataset *coordinate) {
  const char *units = ice_dataset_text(coordinate, "units");
  return strcasestr(units, " since") || strstr(units, " as %Y");
}

static bool has_word(const char *text, const char *word) {
  for (const char *at = text; (at = strcasestr(at, word)); at++)
    if ((at == text || !isalpha((unsigned char)at[-1])) &&
        !isalpha((unsigned char)at[strlen(word)]))
      return true;
  return false;
}

/* In any of its names or its units. `words` ends with NULL. */
static bool mentions(const ice_dataset *coordinate, const char *const *words) {
  const char *const texts[] = {coordinate->name, ice_dataset_text(coordinate, "long_name"),
                               ice_dataset_text(coordinate, "standard_name"),
                               ice_dataset_text(coordinate, "units")};
  for (; *words; words++)
    for (int i = 0; i < ICE_COUNT(texts); i++)
      if (has_word(texts[i], *words)) return true;
  return false;
}

/* Many a file says "before present" of negative times, which run forwards. */
ice_status ice_refuse_ages(const ice_dataset *coordinate, const double *numbers, int64_t count,
                           ice_error *err) {
  static const char *const words[] = {"age", "ages", "ago", "before", "BP", "B.P.", "b2k", NULL};
  if (ice_has_dates(coordinate) || !mentions(coordinate, words) || count < 2 ||
      numbers[0] + numbers[count - 1] <= 0)
    return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: %s is an age, which counts backwards from a present that the model does not "
                  "know; store the oldest record first, with rising model years such as -21000 to "
                  "0 in a variable 'year'",
                  coordinate->path, coordinate->name);
}

static bool has_unknown_unit(const ice_dataset *coordinate) {
  static const char *const words[] = {"year", "years", "yr", "yrs", NULL};
  return !coordinate->is_ours && ice_is_unitless(coordinate) && !mentions(coordinate, words);
}

static bool spells_month(double number) {
  const double month = fmod(number, 100);
  return number > 100000 && number < 300100 && number == floor(number) && month >= 1 && month <= 12;
}

static bool spells_day(double number) {
  const double day = fmod(number, 100);
  return spells_month(floor(number / 100)) && day >= 1 && day < 32;
}

const char *ice_time_units(const ice_dataset *coordinate, const double *numbers, int64_t count) {
  bool are_months = has_unknown_unit(coordinate), are_days = are_months;
  for (int64_t i = 0; i < count; i++) {
    are_months &= spells_month(numbers[i]);
    are_days &= spells_day(numbers[i]);
  }
  return are_months ? ICE_MONTH_IN_DIGITS
         : are_days ? ICE_DAY_IN_DIGITS
                    : ice_dataset_text(coordinate, "units");
}

enum { MONTHS = 12 };

/* Whether these twelve follow each other by about a step [yr]. */
static bool are_spaced(const ice_period *periods, double step, double within) {
  for (int k = 1; k < MONTHS; k++)
    if (fabs(periods[k].date - periods[k - 1].date - step) > within) return false;
  return true;
}

static bool lie_in_one_year(const ice_period *twelve) {
  return twelve[MONTHS - 1].date - twelve[0].date < 1;
}

/* The series in our own files are a model's, such as ISSM's, which holds their ends. */
void ice_series_mark_seasons(ice_series *series, const ice_dataset *coordinate,
                             const ice_period *periods, int64_t count) {
  if (count < MONTHS || coordinate->is_ours) return;
  series->begins_seasonal = lie_in_one_year(periods);
  series->ends_seasonal = lie_in_one_year(periods + count - MONTHS);
  if (count > MONTHS) return;
  const double year = floor(periods[0].from), day = 1.0 / 365;
  if (year != 0 && year != 1) return;
  series->is_model_year = ice_has_dates(coordinate) && are_spaced(periods, 1.0 / MONTHS, 4 * day) &&
                          periods[MONTHS - 1].to < year + 1 + day;
  series->may_be_months =
      has_unknown_unit(coordinate) && periods[0].date == year && are_spaced(periods, 1, 0);
}
