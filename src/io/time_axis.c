#include "io/time_axis.h"

#include "base/memory.h"
#include "io/calendar.h"

#include <math.h>
#include <string.h>

/* MATLAB stores a vector as 1 by n, or n by 1. */
static bool runs_along(const ice_dataset *coordinate, const ice_dataset *dataset, int axis) {
  const char *dimension = dataset->dimensions[axis];
  int64_t count = 1;
  for (int i = 0; i < coordinate->rank; i++) {
    const char *own = coordinate->dimensions[i];
    if (coordinate->shape[i] != 1 && own && dimension && strcmp(own, dimension) != 0) return false;
    count *= coordinate->shape[i];
  }
  return count == dataset->shape[axis] && coordinate->type != ICE_NO_NUMBERS;
}

static ice_status read_years(const ice_dataset *coordinate, double year, double *years,
                             int64_t count, ice_error *err) {
  const ice_attributes *stated = &coordinate->attributes;
  if (coordinate->read(coordinate, (int64_t[ICE_MOST_AXES]){0}, coordinate->shape, years, err))
    return err->status;
  const double scale = ice_attributes_number(stated, "scale_factor", 0, 1);
  const double offset = ice_attributes_number(stated, "add_offset", 0, 0);
  const double gap = ice_attributes_number(stated, "_FillValue", 0, NAN), absurd = 1e20;
  for (int64_t i = 0; i < count; i++)
    years[i] = years[i] == gap || fabs(years[i]) >= absurd ? NAN : years[i] * scale + offset;
  if (ice_calendar_to_years(ice_attributes_text(stated, "units"),
                            ice_attributes_text(stated, "calendar"), year, years, count, err))
    return ice_error_prefix(err, "%s: the times in %s: ", coordinate->path, coordinate->name);

  for (int64_t i = 0; i < count; i++) {
    if (!isfinite(years[i]))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: %s[%" PRId64 "] is missing; give every record of a series its time",
                      coordinate->path, coordinate->name, i);
    if (i > 0 && years[i] <= years[i - 1])
      return ice_fail(
          err, ICE_BAD_INPUT,
          "%s: %s[%" PRId64
          "] is the year %.10g, after %.10g; the times of a series must rise, so sort its records",
          coordinate->path, coordinate->name, i, years[i], years[i - 1]);
  }
  return ICE_OK;
}

/* Leaves the series without times, unless there is a sound coordinate of this name. */
static void try_coordinate(const ice_dataset *dataset, int axis, const char *name, double year,
                           ice_series *series, ice_error *fault) {
  ice_dataset coordinate;
  if (!name || !ice_dataset_open_beside(&coordinate, dataset, name)) return;
  ice_error err = {0};
  if (runs_along(&coordinate, dataset, axis) && !ice_dataset_check_held(&coordinate, &err)) {
    double *years = ice_alloc(dataset->shape[axis], sizeof *years);
    if (read_years(&coordinate, year, years, series->count, &err))
      free(years);
    else
      series->times = years;
  }
  if (err.status) *fault = err;
  ice_dataset_close(&coordinate);
}

int ice_lone_time_axis(const ice_dataset *dataset) {
  static const char *const names[] = {"year", "time", "Time", "TIME", "t"};
  int axis = -1;
  for (int i = 0; i < dataset->rank; i++) {
    if (dataset->shape[i] == 1) continue;
    if (axis >= 0) return -1;
    axis = i;
  }
  bool is_time = false;
  for (int i = 0; axis >= 0 && i <= ICE_COUNT(names) && !is_time; i++) {
    const bool by_name = i < ICE_COUNT(names);
    const char *name = by_name ? names[i] : dataset->dimensions[axis];
    ice_dataset coordinate;
    if (!name || !ice_dataset_open_beside(&coordinate, dataset, name)) continue;
    is_time = runs_along(&coordinate, dataset, axis) &&
              (by_name || strstr(ice_attributes_text(&coordinate.attributes, "units"), "since"));
    ice_dataset_close(&coordinate);
  }
  return is_time ? axis : -1;
}

/* Monthly data may repeat each `year` twelve times, and have their true times beside it. */
ice_status ice_series_along(const ice_dataset *dataset, int axis, int64_t count, double year,
                            ice_series *series, ice_error *err) {
  const char *const names[] = {"year", dataset->dimensions[axis], "time", "Time", "TIME", "t"};
  *series = (ice_series){.count = count};
  ice_error fault = {0};
  for (int i = 0; i < ICE_COUNT(names) && !series->times; i++)
    try_coordinate(dataset, axis, names[i], year, series, &fault);
  if (series->times) {
    for (int64_t k = 0; k < count; k++) series->times[k] *= year;
    return ICE_OK;
  }
  series->count = 0;
  if (fault.status) return ice_fail(err, fault.status, "%s", fault.message);
  return ice_dataset_refuse_shape(dataset,
                                  "but no times for its steps; store them in a variable 'year' or "
                                  "'time', or choose one step with {file: ..., step: N}",
                                  err);
}
