/* Signs that a time coordinate is no plain list of model years: ages, dates in digits, or months.
 * Nothing here is collective. */
#ifndef ICE_IO_CF_TIME_MARKS_H
#define ICE_IO_CF_TIME_MARKS_H

#include "io/cf/periods.h"

/* Whether its units tie it to a calendar. */
bool ice_has_dates(const ice_dataset *coordinate);

/* Refuses one whose stored numbers are ages. */
ice_status ice_refuse_ages(const ice_dataset *coordinate, const double *numbers, int64_t count,
                           ice_error *err);

/* Its units; or if it has none, but numbers such as 201507 or 20150701, those that say so. */
const char *ice_time_units(const ice_dataset *coordinate, const double *numbers, int64_t count);

/* Sets is_model_year and the members after it, from the periods that a series is made of. */
void ice_series_mark_seasons(ice_series *series, const ice_dataset *coordinate,
                             const ice_period *periods, int64_t count);

#endif
