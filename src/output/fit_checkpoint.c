#include "output/fit_checkpoint.h"

#include "inversion/gauss_newton.h"

#include <stdio.h>

static const char STAGE[] = "fit_stage";

void ice_fit_checkpoint_list(ice_checkpoint_items *list, ice_model *model, double *stage) {
  *stage = model->inversion.stage;
  if (model->inversion.stage == ICE_NO_FIT) return;
  list->items[list->count++] = (ice_state_item){STAGE, .number = stage};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!model->problem->is_fitted[id]) continue;
    char *name = list->names[list->count];
    snprintf(name, sizeof *list->names, "fitted_%s", ice_field_table[id].name);
    list->items[list->count++] =
        (ice_state_item){name, .scalars = ice_sheet_values(&model->state.sheet, id)};
  }
  list->count += ice_inversion_list_state(&model->inversion, list->items + list->count);
}

ice_status ice_fit_checkpoint_read(ice_model *model, uint64_t fingerprint, const char *path,
                                   ice_error *err) {
  ice_inversion *inversion = &model->inversion;
  ice_run_record record = {0};
  double stage = 0;
  ice_checkpoint_items list = {fingerprint, {{STAGE, .number = &stage}}, .count = 1};
  if (ice_checkpoint_items_read(&list, model, path, &record, err) ||
      ice_restart_read_fit(model->problem->comm, path, inversion->record, err))
    return err->status;
  const bool goes_on = stage != ICE_FIT_DONE;
  inversion->stage = goes_on ? ICE_FIT_STEPPING : ICE_FIT_DONE;
  if (goes_on && (ice_model_update(model, err) || ice_inversion_open(inversion, err)))
    return err->status;
  list.items[0] = (ice_state_item){"velocity", .vectors = model->state.sheet.velocity};
  list.count = goes_on;
  ice_fit_checkpoint_list(&list, model, &stage);
  if (ice_checkpoint_items_read(&list, model, path, &record, err) || !goes_on) return err->status;
  ice_checkpoint_take_record(model, &record);
  return ice_gauss_newton_resume(inversion, err);
}
