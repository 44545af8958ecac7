/* Records that stand for a period and not for an instant: CF's cell methods, and the entries of a
 * series that express them. */
#ifndef ICE_IO_CF_PERIODS_H
#define ICE_IO_CF_PERIODS_H

#include "base/series.h"
#include "io/cf/dataset.h"

/* Whether an axis or a variable of this name is meant as time. */
bool ice_is_name_of_time(const char *name);

/* Whether the first of its cell_methods for time is this one, as "mean" is in "area: time: mean".
 */
bool ice_has_time_method(const ice_dataset *dataset, const char *method);
bool ice_is_mean_over_years(const ice_dataset *dataset);

/* In model years. An instant has its date for both ends. */
typedef struct {
  double date, from, to;
  int64_t record;
} ice_period;

/* Lets each record hold over its period, which this may adjust. Dates must rise. `year` is in
 * seconds. */
ice_series ice_series_of_periods(ice_period *periods, int64_t count, double year);

/* The same for a climatology, whose periods run from a day in its first year to a day in its last.
 * False if several cover the same part of the year. */
bool ice_series_of_seasons(ice_period *periods, int64_t count, double year, ice_series *series);

#endif
