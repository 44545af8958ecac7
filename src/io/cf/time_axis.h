/* What a variable's extra axis means, and its times. Nothing here is collective. */
#ifndef ICE_IO_CF_TIME_AXIS_H
#define ICE_IO_CF_TIME_AXIS_H

#include "base/series.h"
#include "io/cf/dataset.h"

typedef enum {
  ICE_AXIS_UNNAMED, /* nothing says what it is */
  ICE_AXIS_OTHER,   /* bands, levels, members of an ensemble */
  ICE_AXIS_UNDATED, /* time, by its name alone */
  ICE_AXIS_DATED,
  ICE_AXIS_YEARLY, /* the parts of any year */
} ice_axis_kind;

ice_axis_kind ice_axis_kind_of(const ice_dataset *dataset, int axis);

/* Fails, and asks for a `step`. */
ice_status ice_axis_refuse_not_time(const ice_dataset *dataset, int axis, ice_error *err);

/* The series of the first `count` records along an axis. Of a yearly one it gives the year 0.
 * `year` is in seconds. Free the series even after a failure. */
ice_status ice_series_along(const ice_dataset *dataset, int axis, int64_t count, double year,
                            ice_series *series, ice_error *err);

/* The axis of a variable that has one number for each time and no other axis; else -1. */
int ice_lone_time_axis(const ice_dataset *dataset);

#endif
