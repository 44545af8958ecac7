#include "output/time_output.h"

#include "output/diagnostics.h"
#include "output/result.h"
#include "output/run_state.h"
#include "setup/fingerprint.h"

#include <stdlib.h>

ice_time_output ice_time_output_create(ice_model *model, const char *path) {
  ice_time_output record = {model, .path = path};
  record.times = ice_deck_output_times(&model->sim->problem->deck, &record.count);
  record.fingerprint = ice_problem_fingerprint(model->sim->problem) + ice_run_fingerprint(model);
  return record;
}

void ice_time_output_free(ice_time_output *record) {
  free(record->times);
  *record = (ice_time_output){0};
}

static bool is_fetched(const ice_model *model, ice_field_id id) {
  return model->dependencies.varies[id] && id != ICE_FIELD_VX && id != ICE_FIELD_VY;
}

/* The problem's mesh, with the fields as they are now. It owns only those. */
static ice_mesh take_snapshot(const ice_model *model) {
  ice_mesh mesh = model->sim->problem->mesh;
  mesh.time += model->now.elapsed;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!is_fetched(model, id)) continue;
    const ice_field *live = &model->transport.glacier.fields[id];
    mesh.fields[id] = (ice_field){
        live->location, 0, ice_result_fetch_scalars(model->sim, live->values, live->location)};
    mesh.derived[id] =
        id == ICE_FIELD_SURFACE || ((id == ICE_FIELD_BASE || id == ICE_FIELD_OCEAN_LEVELSET) &&
                                    model->transport.grounding_line_moves);
  }
  return mesh;
}

static void free_snapshot(const ice_model *model, ice_mesh *mesh) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (is_fetched(model, id)) ice_field_free(&mesh->fields[id]);
}

typedef enum { ONLY_BEGIN, ADD_STEP, ADD_LAST_STEP } action;

static ice_status act_on_file(ice_time_output *record, const ice_output *output, action what,
                              ice_error *err) {
  const ice_model *model = record->model;
  const ice_deck *deck = &model->sim->problem->deck;
  ice_diagnostic diagnostics[ICE_DIAGNOSTICS];
  ice_steps steps = {record->path,
                     deck->time.start,
                     record->times,
                     record->count,
                     .chosen = deck->output.fields,
                     .diagnostics = diagnostics,
                     .n_diagnostics = ICE_DIAGNOSTICS,
                     .fingerprint = record->fingerprint,
                     .starts_anew = record->starts_anew,
                     .ends_soundly = record->ends_soundly};
  memcpy(steps.varies, model->dependencies.varies, sizeof steps.varies);
  if (ice_diagnose(model, diagnostics, err) ||
      (!record->is_begun && ice_steps_begin(&steps, output, record->next, err)))
    return err->status;
  record->is_begun = true;
  if (what == ONLY_BEGIN || ice_steps_write(&steps, output, record->next++, err))
    return err->status;
  return what == ADD_LAST_STEP ? ice_steps_cut(&steps, output, record->next, err) : ICE_OK;
}

static ice_status write_state(ice_time_output *record, action what, ice_error *err) {
  const ice_model *model = record->model;
  ice_mesh mesh = take_snapshot(model);
  ice_solution solution;
  if (!ice_result_collect(model->sim, &solution, err)) {
    const ice_output output = ice_result_output(&model->sim->problem->deck, &mesh, &solution);
    act_on_file(record, &output, what, err);
    free((char *)output.deck);
  }
  ice_result_free(&solution);
  free_snapshot(model, &mesh);
  return err->status;
}

ice_status ice_time_output_step(ice_time_output *record, ice_error *err) {
  ice_model *model = record->model;
  write_state(record, ADD_STEP, err);
  model->written[1] = model->written[0];
  model->written[0] = model->now;
  return err->status;
}

/* Makes the last step due again. */
static void step_back(ice_time_output *record) {
  ice_model *model = record->model;
  record->next--;
  if (model->now.elapsed == model->written[0].elapsed) model->written[0] = model->written[1];
}

/* A run that fails just after an output writes that step again, so that times still ascend. */
ice_status ice_time_output_failure(ice_time_output *record, ice_error *err) {
  const ice_model *model = record->model;
  record->ends_soundly = record->next > 0 && model->now.elapsed == model->written[0].elapsed;
  if (record->ends_soundly) step_back(record);
  return write_state(record, ADD_LAST_STEP, err);
}

ice_status ice_time_output_save(ice_time_output *record, const char *checkpoint, ice_error *err) {
  ice_model *model = record->model;
  if (record->is_begun && ice_steps_flush(record->path, model->sim->problem->comm, err))
    return err->status;
  ice_mesh mesh = take_snapshot(model);
  ice_run_state_write(model, &mesh, checkpoint, err);
  free_snapshot(model, &mesh);
  return err->status;
}

ice_status ice_time_output_restore(ice_time_output *record, const char *checkpoint,
                                   ice_error *err) {
  ice_model *model = record->model;
  if (ice_run_state_read(model, checkpoint, err)) return err->status;
  const double now = model->now.elapsed, rounding = 1e-12 * now;
  if (now > record->times[record->count - 1] + rounding)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this checkpoint is of year %.8g, which is after time.end; make that later",
                    checkpoint, ice_model_year(model));
  if (!ice_model_resume(model, err) && model->is_unsigned) {
    ice_mesh mesh = take_snapshot(model);
    ice_run_state_check_fields(model, &mesh, checkpoint, err);
    free_snapshot(model, &mesh);
  }
  if (err->status || ice_model_check_velocity(model, err)) return err->status;
  /* The step of the present is still due if its velocity is not known yet. */
  while (record->next < record->count &&
         (model->is_solving ? record->times[record->next] < now - rounding
                            : record->times[record->next] <= now + rounding))
    record->next++;
  return ICE_OK;
}

ice_status ice_time_output_go_on(ice_time_output *record, bool is_own, ice_error *err) {
  const ice_model *model = record->model;
  record->starts_anew = !is_own;
  const bool holds_present = is_own && model->written[0].elapsed == model->now.elapsed;
  if (record->next == record->count && !holds_present) step_back(record); /* it must have the end */
  return record->next ? write_state(record, ONLY_BEGIN, err) : ICE_OK;
}
