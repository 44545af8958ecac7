#include "base/series.h"

#include "base/memory.h"

#include <math.h>

void ice_series_free(ice_series *series) {
  free(series->times);
  free(series->records);
  free(series->lengths);
  *series = (ice_series){0};
}

int64_t ice_series_record(const ice_series *series, int64_t entry) {
  return series->records ? series->records[entry] : entry;
}

void ice_series_repeat(ice_series *series, double from, double to, double year) {
  const double first = floor(from / year) - 1;
  const int64_t count = series->count * (int64_t)(floor(to / year) + 2 - first);
  double *times = ice_alloc(count, sizeof *times);
  int64_t *records = ice_alloc(count, sizeof *records);
  for (int64_t i = 0; i < count; i++) {
    const int64_t cycle = i / series->count, entry = i % series->count;
    times[i] = (first + (double)cycle + series->times[entry] / year) * year;
    if (i > 0) times[i] = fmax(times[i], times[i - 1]); /* a jump at New Year, despite rounding */
    records[i] = ice_series_record(series, entry);
  }
  free(series->times);
  free(series->records);
  series->times = times;
  series->records = records;
  series->count = count;
}

ice_bracket ice_series_at(const ice_series *series, double time) {
  const double *times = series->times, rounding = 1e-14 * fabs(time);
  int64_t k = 0;
  while (k + 1 < series->count && times[k + 1] <= time + rounding) k++;
  const bool is_between = k + 1 < series->count && time > times[k];
  if (series->holds || !is_between) return (ice_bracket){k, k, 0};
  return (ice_bracket){k, k + 1, (time - times[k]) / (times[k + 1] - times[k])};
}
