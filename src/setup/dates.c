#include "setup/dates.h"

#include "deck/times.h"
#include "setup/labels.h"
#include "setup/raster_use.h"

#include <string.h>

bool ice_is_read_by_date(const ice_deck *deck, const ice_source *source, ice_axis_kind steps,
                         bool is_our_result) {
  if (source->raster.has_step) return false;
  if (steps == ICE_AXIS_YEARLY) return true;
  if (!ice_deck_reads_once(deck, source)) return ice_deck_follows_time(deck, source);
  return steps == ICE_AXIS_DATED &&
         (ice_deck_sets(deck, "time.start") || (deck->time.evolves && !is_our_result));
}

/* That of a variable over the mesh is the first of two long ones. */
static int step_axis_of(const ice_dataset *dataset) {
  int first = -1;
  for (int axis = 0; axis < dataset->rank; axis++) {
    if (dataset->shape[axis] > 1 && first >= 0) return first;
    if (dataset->shape[axis] > 1) first = axis;
  }
  return -1;
}

bool ice_variable_is_read_by_date(const ice_deck *deck, ice_field_id id,
                                  ice_variable_source variable, bool *has_labels, ice_error *err) {
  const ice_source *source = &deck->fields[id];
  ice_dataset dataset;
  ice_dataset_open(&dataset, variable.path, ICE_FORMAT_HDF5,
                   variable.variable ? variable.variable : ice_field_table[id].name,
                   &(ice_error){0}); /* one that is absent has no axes */
  const int axis = step_axis_of(&dataset);
  bool is_by_date = false;
  if (axis >= 0) {
    const ice_axis_kind steps = ice_axis_kind_of(&dataset, axis);
    if (steps == ICE_AXIS_OTHER) ice_axis_refuse_not_time(&dataset, axis, err);
    is_by_date = ice_is_read_by_date(deck, source, steps, dataset.is_ours);
    *has_labels = ice_holds_labels(source, &dataset, ice_field_table[id].quantity);
  }
  ice_dataset_close(&dataset);
  return is_by_date;
}

void ice_repeat_if_outlasted(const ice_deck *deck, ice_series *series) {
  if (!series->is_model_year) return;
  const double first = series->times[0] < deck->year ? 0 : deck->year;
  const double end = deck->time.evolves ? deck->time.end : deck->time.start;
  if (deck->time.start >= first && end <= first + deck->year) return;
  for (int64_t i = 0; i < series->count; i++) series->times[i] -= first;
  series->is_yearly = true;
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
  return in_bed.enters && use.enters &&
         !(id == ICE_FIELD_THICKNESS && use.is_subtracted && in_bed.is_added);
}

ice_status ice_check_bed_series(const ice_deck *deck, const ice_series *series, ice_error *err) {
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
