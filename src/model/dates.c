#include "model/dates.h"

#include "deck/times.h"
#include "model/labels.h"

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
    *has_labels = ice_holds_labels(deck, source, &dataset, &ice_field_table[id].quantity);
  }
  ice_dataset_close(&dataset);
  return is_by_date;
}
