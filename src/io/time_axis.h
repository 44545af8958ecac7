#ifndef ICE_IO_TIME_AXIS_H
#define ICE_IO_TIME_AXIS_H

#include "base/series.h"
#include "io/dataset.h"

/* The first `count` times along an axis of a variable, from a variable `year` beside it or else
 * from its time coordinate. `year` is in seconds. Not collective. Free the series even after a
 * failure. */
ice_status ice_series_along(const ice_dataset *dataset, int axis, int64_t count, double year,
                            ice_series *series, ice_error *err);

/* The axis of a variable that has one number for each time and no other axis; else -1. */
int ice_lone_time_axis(const ice_dataset *dataset);

#endif
