#include "output/time_output.h"

#include "output/diagnostics.h"
#include "output/result.h"
#include "output/run_state.h"
#include "setup/fingerprint.h"

#include <stdlib.h>

ice_record ice_record_create(ice_evolution *evolution, const char *path) {
  ice_record record = {evolution, .path = path};
  record.times = ice_deck_output_times(&evolution->sim->problem->deck, &record.count);
  record.fingerprint =
      ice_problem_fingerprint(evolution->sim->problem) + ice_run_fingerprint(evolution);
  return record;
}

void ice_record_free(ice_record *record) {
  free(record->times);
  *record = (ice_record){0};
}

static bool is_fetched(const ice_evolution *evolution, ice_field_id id) {
  return evolution->changes.varies[id] && id != ICE_VX && id != ICE_VY;
}

/* The problem's mesh, with the fields as they are now. It owns only those. */
static ice_mesh take_snapshot(const ice_evolution *evolution) {
  ice_mesh mesh = evolution->sim->problem->mesh;
  mesh.time += evolution->now.elapsed;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!is_fetched(evolution, id)) continue;
    const ice_field *live = &evolution->sheet.glacier.fields[id];
    mesh.fields[id] = (ice_field){
        live->location, 0, ice_result_fetch_scalars(evolution->sim, live->values, live->location)};
    mesh.derived[id] = id == ICE_SURFACE || ((id == ICE_BASE || id == ICE_OCEAN_LEVELSET) &&
                                             evolution->sheet.grounding_line_moves);
  }
  return mesh;
}

static void free_snapshot(const ice_evolution *evolution, ice_mesh *mesh) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (is_fetched(evolution, id)) ice_field_free(&mesh->fields[id]);
}

typedef enum { ONLY_BEGIN, ADD_STEP, ADD_LAST_STEP } action;

static ice_status act_on_file(ice_record *record, const ice_output *output, action what,
                              ice_error *err) {
  const ice_evolution *evolution = record->evolution;
  const ice_deck *deck = &evolution->sim->problem->deck;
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
  memcpy(steps.varies, evolution->changes.varies, sizeof steps.varies);
  if (ice_diagnose(evolution, diagnostics, err) ||
      (!record->is_begun && ice_steps_begin(&steps, output, record->next, err)))
    return err->status;
  record->is_begun = true;
  if (what == ONLY_BEGIN || ice_steps_write(&steps, output, record->next++, err))
    return err->status;
  return what == ADD_LAST_STEP ? ice_steps_cut(&steps, output, record->next, err) : ICE_OK;
}

static ice_status write_state(ice_record *record, action what, ice_error *err) {
  const ice_evolution *evolution = record->evolution;
  ice_mesh mesh = take_snapshot(evolution);
  ice_solution solution;
  if (!ice_result_collect(evolution->sim, &solution, err)) {
    const ice_output output = ice_result_output(&evolution->sim->problem->deck, &mesh, &solution);
    act_on_file(record, &output, what, err);
    free((char *)output.deck);
  }
  ice_result_free(&solution);
  free_snapshot(evolution, &mesh);
  return err->status;
}

ice_status ice_record_step(ice_record *record, ice_error *err) {
  ice_evolution *evolution = record->evolution;
  write_state(record, ADD_STEP, err);
  evolution->written[1] = evolution->written[0];
  evolution->written[0] = evolution->now;
  return err->status;
}

/* Makes the last step due again. */
static void step_back(ice_record *record) {
  ice_evolution *evolution = record->evolution;
  record->next--;
  if (evolution->now.elapsed == evolution->written[0].elapsed)
    evolution->written[0] = evolution->written[1];
}

/* A run that fails just after an output writes that step again, so that times still ascend. */
ice_status ice_record_failure(ice_record *record, ice_error *err) {
  const ice_evolution *evolution = record->evolution;
  record->ends_soundly =
      record->next > 0 && evolution->now.elapsed == evolution->written[0].elapsed;
  if (record->ends_soundly) step_back(record);
  return write_state(record, ADD_LAST_STEP, err);
}

ice_status ice_record_save(ice_record *record, const char *checkpoint, ice_error *err) {
  ice_evolution *evolution = record->evolution;
  if (record->is_begun && ice_steps_flush(record->path, evolution->sim->problem->comm, err))
    return err->status;
  ice_mesh mesh = take_snapshot(evolution);
  ice_run_state_write(evolution, &mesh, checkpoint, err);
  free_snapshot(evolution, &mesh);
  return err->status;
}

ice_status ice_record_restore(ice_record *record, const char *checkpoint, ice_error *err) {
  ice_evolution *evolution = record->evolution;
  if (ice_run_state_read(evolution, checkpoint, err)) return err->status;
  const double now = evolution->now.elapsed, rounding = 1e-12 * now;
  if (now > record->times[record->count - 1] + rounding)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this checkpoint is of year %.8g, which is after time.end; make that later",
                    checkpoint, ice_evolution_year(evolution));
  if (!ice_evolution_resume(evolution, err) && evolution->is_unsigned) {
    ice_mesh mesh = take_snapshot(evolution);
    ice_run_state_check_fields(evolution, &mesh, checkpoint, err);
    free_snapshot(evolution, &mesh);
  }
  if (err->status || ice_evolution_check_velocity(evolution, err)) return err->status;
  /* The step of the present is still due if its velocity is not known yet. */
  while (record->next < record->count &&
         (evolution->is_solving ? record->times[record->next] < now - rounding
                                : record->times[record->next] <= now + rounding))
    record->next++;
  return ICE_OK;
}

ice_status ice_record_go_on(ice_record *record, bool is_own, ice_error *err) {
  const ice_evolution *evolution = record->evolution;
  record->starts_anew = !is_own;
  const bool holds_present = is_own && evolution->written[0].elapsed == evolution->now.elapsed;
  if (record->next == record->count && !holds_present) step_back(record); /* it must have the end */
  return record->next ? write_state(record, ONLY_BEGIN, err) : ICE_OK;
}
