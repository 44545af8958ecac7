#include "io/cf/periods.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

bool ice_is_name_of_time(const char *name) {
  return ice_name_matches(name, "t|yr|yrs|mon|doy|*time*|*year*|*month*");
}

bool ice_has_time_method(const ice_dataset *dataset, const char *method) {
  const char *methods = ice_dataset_text(dataset, "cell_methods");
  bool is_for_time = false;
  for (const char *word = methods; *(word += strspn(word, " "));) {
    const size_t length = strcspn(word, " :");
    const bool is_name = word[length] == ':';
    if (is_for_time && !is_name) return strncmp(word, method, strlen(method)) == 0;
    if (is_name) {
      char name[64] = "";
      memcpy(name, word, (size_t)ice_min((int64_t)length, sizeof name - 1));
      is_for_time |= ice_is_name_of_time(name);
    }
    word += length + is_name;
  }
  return false;
}

bool ice_is_mean_over_years(const ice_dataset *dataset) {
  return strstr(ice_dataset_text(dataset, "cell_methods"), "within years") != NULL;
}

/* Periods are meant to meet if they miss each other by little: through rounding, a leap day, or an
 * end that names the last day and not the next. */
static void join(ice_period *period, double next) {
  const double a_day_and_more = 1.5 / 365, length = period->to - period->from;
  const double rounding = 1e-7 * fabs(next); /* of single precision */
  if (fabs(next - period->to) <= fmin(a_day_and_more + rounding, length / 10)) period->to = next;
}

static void add_entry(ice_series *series, double time, int64_t record) {
  series->times[series->count] = time;
  series->records[series->count++] = record;
}

/* `next` is where the first period begins again, if it does. */
static ice_series list_entries(ice_period *periods, int64_t count, double next, double year) {
  ice_series series = {.times = ice_alloc(2 * count, sizeof(double)),
                       .records = ice_alloc(2 * count, sizeof(int64_t)),
                       .lengths = ice_alloc(count, sizeof(double)),
                       .holds = true};
  bool overlap = false;
  for (ice_period *period = periods; period < periods + count; period++) {
    const double following = period + 1 < periods + count ? period[1].from : next;
    if (!isnan(following)) {
      join(period, following);
      overlap |= period->to > following;
      series.holds &= period->to == following;
    }
  }
  for (const ice_period *period = periods; period < periods + count; period++) {
    if (!overlap) series.lengths[period->record] = (period->to - period->from) * year;
    /* Running means cannot all hold, and are values at their dates. */
    add_entry(&series, (overlap ? period->date : period->from) * year, period->record);
    if (!overlap && !series.holds && period->to > period->from)
      add_entry(&series, period->to * year, period->record);
  }
  return series;
}

ice_series ice_series_of_periods(ice_period *periods, int64_t count, double year) {
  return list_entries(periods, count, NAN, year);
}

static int by_beginning(const void *a, const void *b) {
  const double first = ((const ice_period *)a)->from, second = ((const ice_period *)b)->from;
  return (first > second) - (first < second);
}

bool ice_series_of_seasons(ice_period *periods, int64_t count, double year, ice_series *series) {
  const double leap_day = 1.0 / 365;
  bool are_whole_years = true;
  for (const ice_period *period = periods; period < periods + count; period++)
    are_whole_years &= period->to - period->from > 0.5 &&
                       fabs(remainder(period->to - period->from, 1)) < 1.5 * leap_day;
  if (are_whole_years) { /* such as the means of decades */
    *series = ice_series_of_periods(periods, count, year);
    for (int64_t k = 0; k < count; k++) series->lengths[k] = year;
    return true;
  }

  for (ice_period *period = periods; period < periods + count; period++) {
    const double length = fmod(period->to - period->from, 1);
    period->from -= floor(period->from);
    period->to = period->from + length;
    period->date = period->from + length / 2;
  }
  qsort(periods, (size_t)count, sizeof *periods, by_beginning);
  for (int64_t k = 0; k < count; k++) {
    const double next = k + 1 < count ? periods[k + 1].from : periods[0].from + 1;
    if (next == periods[k].from || periods[k].to > next + 1.5 * leap_day) return false;
    periods[k].to = fmin(periods[k].to, next);
  }
  *series = list_entries(periods, count, periods[0].from + 1, year);
  series->is_yearly = true;
  return true;
}
