#include "base/series.h"

#include <stdlib.h>

void ice_series_free(ice_series *series) {
  free(series->times);
  free(series->records);
  *series = (ice_series){0};
}

int64_t ice_series_record(const ice_series *series, int64_t entry) {
  return series->records ? series->records[entry] : entry;
}

ice_bracket ice_series_at(const ice_series *series, double time) {
  const double *times = series->times;
  int64_t k = 0;
  while (k + 1 < series->count && times[k + 1] <= time) k++;
  const bool is_between = k + 1 < series->count && time > times[k];
  if (series->holds || !is_between) return (ice_bracket){k, k, 0};
  return (ice_bracket){k, k + 1, (time - times[k]) / (times[k + 1] - times[k])};
}
