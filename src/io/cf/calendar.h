/* From the numbers of a CF time coordinate to model years. A date becomes the number of its year
 * plus the share of that year that has passed, so 1 January 2015 is 2015 in every calendar. */
#ifndef ICE_IO_CF_CALENDAR_H
#define ICE_IO_CF_CALENDAR_H

#include "base/error.h"

/* CDO's absolute times, such as 20150701.5 for noon on 1 July 2015. */
#define ICE_DAY_IN_DIGITS "day as %Y%m%d.%f"
#define ICE_MONTH_IN_DIGITS "month as %Y%m.%f"

/* Converts `values` where they lie. `units` is "UNIT since DATE", an absolute time, or a unit of
 * time alone, which counts from model year 0 in years of `year` seconds, or empty for years. An
 * empty `calendar` is the standard one. The caller adds the place to the message of a failure. */
ice_status ice_calendar_to_years(const char *units, const char *calendar, double year,
                                 double *values, int64_t count, ice_error *err);

#endif
