#include "output/run_state.h"

#include "base/hash.h"
#include "io/input.h"
#include "io/output.h"
#include "output/checkpoint.h"
#include "output/diagnostics.h"

#include <stdio.h>

/* When the run ends and writes, and how long its steps may be, can change on a restart. */
uint64_t ice_run_fingerprint(const ice_model *model) {
  const ice_deck *deck = &model->sim->problem->deck;
  const double settings[] = {deck->time.start, deck->physics.min_thickness, deck->physics.melt,
                             deck->grounding_line_moves};
  uint64_t hash = ice_hash(1, ice_forcing_fingerprint(&model->forcing));
  for (int i = 0; i < ICE_COUNT(settings); i++) hash = ice_hash_real(hash, settings[i]);
  return hash;
}

typedef struct {
  ice_run_state run;
  char names[ICE_MOST_STATE_ITEMS][64];
  double pt_stands_in;
  double signatures[ICE_FIELDS]; /* see ice_forcing_signature() */
} named_state;

/* In mid-solve the solver's items go with the run's, and have some of the same names. */
static ice_state_item *add_item(named_state *state, const char *prefix, const char *name) {
  char *whole = state->names[state->run.n_items];
  snprintf(whole, sizeof *state->names, "%s%s%s", state->run.is_solving ? "run_" : "", prefix,
           name);
  ice_state_item *item = &state->run.items[state->run.n_items++];
  item->name = whole;
  return item;
}

static void list_ledger(named_state *state, const char *prefix, ice_mass_budget *ledger) {
  add_item(state, prefix, "elapsed")->number = &ledger->elapsed;
  for (ice_budget_term book = 0; book < ICE_BUDGET_TERMS; book++)
    add_item(state, prefix, ice_budget_term_name(book))->number = &ledger->booked[book];
}

static void list_state(named_state *state, ice_model *model) {
  const ice_transport *transport = &model->transport;
  *state = (named_state){
      .run = {.fingerprint = ice_run_fingerprint(model), .is_solving = model->is_solving},
      .pt_stands_in = model->sim->pt_stands_in};
  add_item(state, "", "thickness")->scalars = ice_transport_values(transport, ICE_FIELD_THICKNESS);
  add_item(state, "", "before")->vectors = (ice_vec2 *)transport->before;
  add_item(state, "", "steps")->number = &model->steps;
  add_item(state, "", "last_step")->number = &model->last_step;
  add_item(state, "", "first_volume")->number = &model->first_volume;
  list_ledger(state, "now_", &model->now);
  list_ledger(state, "written_", &model->written[0]);
  list_ledger(state, "earlier_", &model->written[1]);
  if (!model->is_solving) return;
  add_item(state, "", "earlier_iterations")->number = &model->earlier_iterations;
  add_item(state, "", "pt_stands_in")->number = &state->pt_stands_in;
}

static void list_signature(named_state *state, ice_field_id id) {
  add_item(state, "data_of_", ice_field_table[id].name)->number = &state->signatures[id];
}

ice_status ice_run_state_write(ice_model *model, const ice_mesh *mesh, const char *path,
                               ice_error *err) {
  named_state state;
  list_state(&state, model);
  state.run.mesh = mesh;
  for (int k = 0; k < model->dependencies.n_forced; k++) {
    const ice_field_id id = model->dependencies.forced[k];
    list_signature(&state, id);
    state.signatures[id] = ice_forcing_signature(&model->forcing, id, model->now.elapsed, err);
  }
  return err->status ? err->status : ice_checkpoint_write(model->sim, &state.run, path, err);
}

static void refuse_data(const ice_model *model, ice_field_id id, const char *path, ice_error *err) {
  ice_fail(err, ICE_BAD_INPUT,
           "%s: the data behind %s are not those that this run has used up to year %.8g; put the "
           "earlier values back, run afresh without this checkpoint, or branch off with start_from",
           path, ice_field_table[id].key, ice_model_year(model));
}

ice_status ice_run_state_read(ice_model *model, const char *path, ice_error *err) {
  ice_stress_balance *sim = model->sim;
  const ice_dependencies *dependencies = &model->dependencies;
  model->is_solving = ice_restart_has(sim->problem->comm, path, "run_steps");
  named_state state;
  list_state(&state, model);
  const int n_unsigned = state.run.n_items;
  for (int k = 0; k < dependencies->n_forced; k++) list_signature(&state, dependencies->forced[k]);
  model->is_unsigned = dependencies->n_forced &&
                       !ice_restart_has(sim->problem->comm, path, state.run.items[n_unsigned].name);
  if (model->is_unsigned) state.run.n_items = n_unsigned;
  if (ice_checkpoint_read(sim, &state.run, path, err)) return err->status;
  sim->pt_stands_in =
      state.pt_stands_in != 0 && sim->problem->deck.solver.method == ICE_METHOD_AUTO;
  sim->in_time = model->steps > 0;
  for (int k = 0; k < dependencies->n_forced && !model->is_unsigned && !err->status; k++) {
    const ice_field_id id = dependencies->forced[k];
    const double found = ice_forcing_signature(&model->forcing, id, model->now.elapsed, err);
    if (fabs(found - state.signatures[id]) > ICE_SIGNATURE_PRECISION)
      refuse_data(model, id, path, err);
  }
  return err->status;
}

ice_status ice_run_state_check_fields(const ice_model *model, const ice_mesh *mesh,
                                      const char *path, ice_error *err) {
  const double rounding = 1e-9; /* expressions magnify that of the last bits */
  const ice_deck *deck = &model->sim->problem->deck;
  for (int k = 0; k < model->dependencies.n_forced && !err->status; k++) {
    const ice_field_id id = model->dependencies.forced[k];
    ice_mesh saved = *mesh;
    saved.fields[id] = (ice_field){0};
    ice_mesh_read_field((ice_variable_source){.path = path}, ice_deck_basis(deck), &saved, id, err);
    if (!saved.fields[id].values) saved.fields[id].location = mesh->fields[id].location;
    if (fabs(ice_signature(ice_checksum_of(mesh, saved.fields[id], false)) -
             ice_signature(ice_checksum_of(mesh, mesh->fields[id], false))) > rounding)
      refuse_data(model, id, path, err);
    ice_field_free(&saved.fields[id]);
  }
  return err->status;
}
