#include "evolve/record.h"

#include "base/hash.h"
#include "evolve/diagnostics.h"
#include "model/checkpoint.h"
#include "model/fingerprint.h"
#include "model/result.h"

#include <stdio.h>
#include <stdlib.h>

/* When the run ends and writes, and how long its steps may be, can change on a restart. */
static uint64_t fingerprint_of(const ice_evolution *evolution) {
  const ice_deck *deck = &evolution->sim->problem->deck;
  const double settings[] = {deck->time.start, deck->physics.min_thickness, deck->physics.melt,
                             deck->grounding_line_moves};
  uint64_t hash = ice_hash(1, ice_forcing_fingerprint(&evolution->forcing));
  for (int i = 0; i < ICE_COUNT(settings); i++) hash = ice_hash_real(hash, settings[i]);
  return hash;
}

ice_record ice_record_create(ice_evolution *evolution, const char *path) {
  ice_record record = {evolution, .path = path};
  record.times = ice_deck_output_times(&evolution->sim->problem->deck, &record.count);
  record.fingerprint = ice_problem_fingerprint(evolution->sim->problem) + fingerprint_of(evolution);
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
                     .fingerprint = record->fingerprint};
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

/* A run that fails just after an output replaces that step, so that times still ascend. */
ice_status ice_record_failure(ice_record *record, ice_error *err) {
  ice_evolution *evolution = record->evolution;
  if (record->next > 0 && evolution->now.elapsed == evolution->written[0].elapsed) {
    record->next--;
    evolution->written[0] = evolution->written[1];
  }
  return write_state(record, ADD_LAST_STEP, err);
}

typedef struct {
  ice_run_state run;
  char names[ICE_MOST_STATE_ITEMS][48];
} named_state;

static void list_number(named_state *state, const char *prefix, const char *name, double *number) {
  char *whole = state->names[state->run.n_items];
  snprintf(whole, sizeof *state->names, "%s%s", prefix, name);
  ice_state_item *item = &state->run.items[state->run.n_items++];
  item->name = whole;
  item->number = number;
}

static void list_ledger(named_state *state, const char *prefix, ice_ledger *ledger) {
  list_number(state, prefix, "elapsed", &ledger->elapsed);
  for (ice_book book = 0; book < ICE_BOOKS; book++)
    list_number(state, prefix, ice_book_name(book), &ledger->booked[book]);
}

static void list_state(named_state *state, ice_evolution *evolution) {
  const ice_sheet *sheet = &evolution->sheet;
  state->run =
      (ice_run_state){.fingerprint = fingerprint_of(evolution),
                      .items = {{"thickness", .scalars = ice_sheet_values(sheet, ICE_THICKNESS)},
                                {"before", .vectors = (ice_vec2 *)sheet->before}},
                      .n_items = 2};
  list_number(state, "", "steps", &evolution->steps);
  list_number(state, "", "last_step", &evolution->last_step);
  list_number(state, "", "first_volume", &evolution->first_volume);
  list_ledger(state, "now_", &evolution->now);
  list_ledger(state, "written_", &evolution->written[0]);
  list_ledger(state, "earlier_", &evolution->written[1]);
}

ice_status ice_record_save(const ice_record *record, const char *checkpoint, ice_error *err) {
  if (ice_steps_flush(record->path, record->evolution->sim->problem->comm, err)) return err->status;
  named_state state;
  list_state(&state, record->evolution);
  ice_mesh mesh = take_snapshot(record->evolution);
  state.run.mesh = &mesh;
  ice_checkpoint_write(record->evolution->sim, &state.run, checkpoint, err);
  free_snapshot(record->evolution, &mesh);
  return err->status;
}

ice_status ice_record_restore(ice_record *record, const char *checkpoint, ice_error *err) {
  ice_evolution *evolution = record->evolution;
  named_state state;
  list_state(&state, evolution);
  if (ice_checkpoint_read(evolution->sim, &state.run, checkpoint, err)) return err->status;
  const double rounding = 1e-12 * evolution->now.elapsed;
  if (evolution->now.elapsed > record->times[record->count - 1] + rounding)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this checkpoint is of year %.8g, which is after time.end; make that later",
                    checkpoint, ice_evolution_year(evolution));
  while (record->next < record->count &&
         record->times[record->next] <= evolution->now.elapsed + rounding)
    record->next++;
  if (ice_evolution_resume(evolution, err)) return err->status;
  return write_state(record, ONLY_BEGIN, err);
}
