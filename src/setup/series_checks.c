#include "setup/series_checks.h"

#include "base/log.h"
#include "base/text.h"
#include "io/format.h"
#include "setup/raster_use.h"

#include <stdlib.h>
#include <string.h>

/* Later years are taken for those of the calendar, in which no run begins at 0. */
static const double FIRST_CALENDAR_YEAR = 1500;

/* A record stands for the time around it, so up to one interval beyond an end is no surprise. */
typedef struct {
  double first, last;      /* [s] */
  double earliest, latest; /* with that interval [s] */
} span;

static span span_of(const ice_series *series) {
  const int64_t last = series->count - 1;
  const double *times = series->times, slack = 1.1; /* for months */
  const double held =
      series->holds && series->lengths ? series->lengths[ice_series_record(series, last)] : 0;
  return (span){times[0], times[last] + held, times[0] - slack * (times[1] - times[0]),
                times[last] + held + slack * (times[last] - times[last - 1])};
}

static bool misses_default_start(const ice_deck *deck, span years, bool is_followed) {
  return years.first > deck->time.end || (is_followed && years.last < deck->time.start) ||
         (years.earliest > deck->time.start && years.first >= FIRST_CALENDAR_YEAR * deck->year);
}

/* One month's values must not stand for whole years. */
static void refuse_held_season(const ice_deck *deck, const char *key, const ice_series *series,
                               span years, ice_error *err) {
  const double season = deck->year / 4;
  const bool is_late = series->ends_seasonal && deck->time.end > years.last + season;
  if (is_late || (series->begins_seasonal && deck->time.start < years.first - season))
    ice_fail(
        err, ICE_BAD_INPUT,
        "%s: %s has twelve or more records a year, from %.6g to %.6g, and the run would hold "
        "the %s of them through all seasons; keep time.start and time.end within those years, "
        "extend the series, or give a climatology (cdo ymonmean) or yearly means (cdo yearmean)",
        deck->path, key, years.first / deck->year, years.last / deck->year,
        is_late ? "last" : "first");
}

/* The data are the bed's own if it is just they, or if the thickness is counted from them up. */
static bool is_data_of_ice(const ice_deck *deck, ice_field_id id, int raster) {
  const ice_source *bed = &deck->fields[ICE_FIELD_BED], *ice = &deck->fields[id];
  const ice_source *data = &deck->rasters[raster];
  if (bed->program.length == 1) return false;
  if (ice->kind == ICE_SOURCE_FILE)
    return strcmp(ice->file, data->file) == 0 && strcmp(ice->variable, data->variable) == 0;
  const ice_raster_use in_bed = ice_raster_use_in(bed, raster),
                       use = ice_raster_use_in(ice, raster);
  return in_bed & ICE_USE_ENTERS && use & ICE_USE_ENTERS &&
         !(id == ICE_FIELD_THICKNESS && use & ICE_USE_SUBTRACTED && in_bed & ICE_USE_ADDED);
}

/* The ice's own geometry is read only once. */
static ice_status check_bed(const ice_deck *deck, const ice_series *series, ice_error *err) {
  const ice_source *bed = &deck->fields[ICE_FIELD_BED];
  if (!deck->time.evolves || deck->time.end == deck->time.start) return err->status;
  for (int raster = 0; raster < deck->n_rasters; raster++) {
    if (series[ICE_FIELDS + raster].count < 2 || !ice_source_reads_raster(bed, raster)) continue;
    for (ice_field_id id = ICE_FIELD_THICKNESS; id <= ICE_FIELD_SURFACE; id++)
      if (is_data_of_ice(deck, id, raster))
        return ice_fail(err, ICE_BAD_INPUT,
                        "%s: geometry.bed would follow the series %s, which %s reads only at the "
                        "start; for a bed that stays put, write it in terms of '%s', or set "
                        "%s.step; for one that moves, write %s in terms of 'bed'",
                        bed->origin, deck->rasters[raster].key, ice_field_table[id].key,
                        ice_field_table[id].name, deck->rasters[raster].key,
                        ice_field_table[id].key);
  }
  return err->status;
}

ice_status ice_series_check(const ice_deck *deck, const ice_comm *comm, const ice_series *series,
                            ice_error *err) {
  ice_format mesh_format = ICE_FORMAT_TEXT;
  if (deck->mesh.file) ice_format_detect(comm, deck->mesh.file, &mesh_format, err);
  check_bed(deck, series, err);
  const bool has_start = ice_deck_sets(deck, "time.start");
  char *overrun = NULL;
  const ice_source *source = NULL;
  for (int i = 0; !err->status && (source = ice_deck_source(deck, i)); i++) {
    if (series[i].count < 2 || series[i].is_yearly) continue;
    const char *key = i < ICE_FIELDS ? ice_field_table[i].key : source->key;
    const span years = span_of(&series[i]);
    const double first = years.first / deck->year, last = years.last / deck->year;
    const bool is_followed = deck->time.evolves && ice_source_is_needed(deck, i, true);
    const bool is_issm = mesh_format == ICE_FORMAT_ISSM && source->kind != ICE_SOURCE_FILE;
    if (!has_start && !is_issm && misses_default_start(deck, years, is_followed))
      ice_fail(
          err, ICE_BAD_INPUT,
          "%s: %s has the years %.6g to %.6g, but without time.start the run is from 0 to "
          "%.6g; set time.start, if need be to 0, or choose one step with {file: ..., step: N}",
          deck->path, key, first, last, deck->time.end / deck->year);
    const bool is_outlasted = (is_followed ? deck->time.end : deck->time.start) > years.latest;
    if (is_outlasted && series[i].may_be_months)
      ice_fail(err, ICE_BAD_INPUT,
               "%s: the times of %s are %g to %g without a unit, so they could be months or years; "
               "name that axis 'month' for a climatology, or give it the units 'years'",
               deck->path, key, first, last);
    if (is_followed) refuse_held_season(deck, key, &series[i], years, err);
    if (deck->time.start < years.earliest || is_outlasted)
      ice_text_append(&overrun, "%s%s (%.6g to %.6g)", overrun ? ", " : "", key, first, last);
  }
  if (overrun && !err->status)
    ice_warn(comm->log,
             "%s: the run reaches well beyond the years of %s, and the first or last values stay "
             "in force there; check time.start and time.end",
             deck->path, overrun);
  free(overrun);
  return err->status;
}
