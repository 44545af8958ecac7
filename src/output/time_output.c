#include "output/time_output.h"

#include "output/checkpoint.h"
#include "output/diagnostics.h"
#include "output/result.h"

#include <stdlib.h>

ice_time_output ice_time_output_create(ice_model *model, const char *path) {
  ice_time_output outputs = {model, .path = path};
  outputs.times = ice_deck_output_times(&model->problem->deck, &outputs.count);
  outputs.fingerprint = ice_model_fingerprint(model);
  return outputs;
}

void ice_time_output_free(ice_time_output *outputs) {
  free(outputs->times);
  *outputs = (ice_time_output){0};
}

typedef enum { ONLY_BEGIN, ADD_STEP, ADD_LAST_STEP } action;

static ice_status act_on_file(ice_time_output *outputs, const ice_output *output, action what,
                              ice_error *err) {
  ice_model *model = outputs->model;
  const ice_deck *deck = &model->problem->deck;
  ice_diagnostic diagnostics[ICE_DIAGNOSTICS];
  ice_steps steps = {outputs->path,
                     deck->time.start,
                     outputs->times,
                     outputs->count,
                     .chosen = deck->output.fields,
                     .diagnostics = diagnostics,
                     .n_diagnostics = ICE_DIAGNOSTICS,
                     .fingerprint = outputs->fingerprint,
                     .starts_anew = outputs->starts_anew,
                     .ends_soundly = outputs->ends_soundly};
  /* The next run would take a field that its caller has set, if it had steps, for forcing. */
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    steps.varies[id] =
        model->dependencies.varies[id] && (ice_field_is_state(id) || deck->forced_by[id]);
  for (int i = 0; i < ICE_DIAGNOSTICS; i++) {
    diagnostics[i] = ice_diagnostics[i];
    diagnostics[i].value = ice_diagnose(model, i, err);
  }
  if (err->status || (!outputs->is_begun && ice_steps_begin(&steps, output, outputs->next, err)))
    return err->status;
  outputs->is_begun = true;
  if (what == ONLY_BEGIN || ice_steps_write(&steps, output, outputs->next++, err))
    return err->status;
  return what == ADD_LAST_STEP ? ice_steps_cut(&steps, output, outputs->next, err) : ICE_OK;
}

static ice_status write_state(ice_time_output *outputs, action what, ice_error *err) {
  ice_result result;
  if (!ice_result_collect(&result, outputs->model, err))
    act_on_file(outputs, &result.output, what, err);
  ice_result_free(&result);
  return err->status;
}

ice_status ice_time_output_write_one(ice_model *model, const char *path, ice_error *err) {
  ice_time_output outputs = {model, path, &model->now.elapsed, .count = 1,
                             .fingerprint = ice_model_fingerprint(model)};
  return write_state(&outputs, ADD_STEP, err);
}

ice_status ice_time_output_step(ice_time_output *outputs, ice_error *err) {
  ice_model *model = outputs->model;
  write_state(outputs, ADD_STEP, err);
  model->at_output[1] = model->at_output[0];
  model->at_output[0] = model->now;
  return err->status;
}

/* Makes the last step due again. */
static void step_back(ice_time_output *outputs) {
  ice_model *model = outputs->model;
  outputs->next--;
  if (model->now.elapsed == model->at_output[0].elapsed) model->at_output[0] = model->at_output[1];
}

/* A run that fails just after an output writes that step again, so that times still ascend. */
ice_status ice_time_output_failure(ice_time_output *outputs, ice_error *err) {
  const ice_model *model = outputs->model;
  outputs->ends_soundly = outputs->next > 0 && model->now.elapsed == model->at_output[0].elapsed;
  if (outputs->ends_soundly) step_back(outputs);
  return write_state(outputs, ADD_LAST_STEP, err);
}

ice_status ice_time_output_restore(ice_time_output *outputs, const char *checkpoint,
                                   ice_error *err) {
  ice_model *model = outputs->model;
  const double now = model->now.elapsed, rounding = 1e-12 * now;
  if (now > outputs->times[outputs->count - 1] + rounding)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this checkpoint is of year %.8g, which is after time.end; make that later",
                    checkpoint, ice_model_year(model));
  /* The step of the present is still due if its velocity is not known yet. */
  while (outputs->next < outputs->count &&
         (ice_model_is_solving(model) ? outputs->times[outputs->next] < now - rounding
                                      : outputs->times[outputs->next] <= now + rounding))
    outputs->next++;
  return ICE_OK;
}

ice_status ice_time_output_go_on(ice_time_output *outputs, bool is_own, ice_error *err) {
  const ice_model *model = outputs->model;
  outputs->starts_anew = !is_own;
  const bool holds_present = is_own && model->at_output[0].elapsed == model->now.elapsed;
  if (outputs->next == outputs->count && !holds_present)
    step_back(outputs); /* it must have the end */
  return outputs->next ? write_state(outputs, ONLY_BEGIN, err) : ICE_OK;
}
