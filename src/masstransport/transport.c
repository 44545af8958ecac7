#include "masstransport/transport.h"

ice_transport ice_transport_create(ice_state *state) {
  const ice_system *system = &state->system;
  const ice_domain *domain = &state->domain;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_is_source(id)) ice_state_field(state, id);
  return (ice_transport){
      .before = ice_system_upload(system, state->sheet.velocity, domain->n_nodes, sizeof(ice_vec2)),
      .cells = ice_system_array(system, domain->n_owned, sizeof(ice_cell)),
      .is_fixed = ice_system_array(system, domain->n_owned, sizeof(bool)),
      .slopes = ice_system_allocate(system, sizeof(ice_slope)),
      .predicted = ice_system_allocate(system, sizeof(double)),
      .relaxation_rate = ice_system_array(system, domain->n_faces, sizeof(float))};
}

void ice_transport_free(ice_transport *transport, const ice_system *system) {
  const void *arrays[] = {
      transport->before, transport->cells,     transport->is_fixed,       transport->rim,
      transport->slopes, transport->predicted, transport->relaxation_rate};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(system, arrays[i]);
  *transport = (ice_transport){0};
}

void ice_transport_limit_step(ice_transport *transport, const ice_state *state) {
  transport->sheet = state->sheet;
  ICE_EACH(&state->system, limit_step_at_face, transport, state->domain.n_faces);
  ICE_EACH(&state->system, limit_step_at_vertex, transport, state->domain.n_owned);
}

void ice_transport_step(ice_transport *transport, ice_state *state, double step) {
  ice_system *system = &state->system;
  const ice_local n_owned = state->domain.n_owned;
  double *thickness = ice_sheet_values(&state->sheet, ICE_FIELD_THICKNESS);
  transport->step = step;
  transport->has_budgeted = true;
  for (int stage = 0; stage < 2; stage++) {
    transport->flowing = stage ? transport->predicted : thickness;
    ICE_EACH(system, find_slope, transport, n_owned);
    ice_halo_update(system, &system->halo, transport->slopes, sizeof *transport->slopes);
    if (stage)
      ICE_EACH(system, correct_thickness, transport, n_owned);
    else
      ICE_EACH(system, predict_thickness, transport, n_owned);
    ice_halo_update(system, &system->halo, stage ? thickness : transport->predicted,
                    sizeof(double));
  }
}

void ice_transport_guess_velocity(ice_transport *transport, ice_state *state) {
  transport->sheet = state->sheet;
  ICE_EACH(&state->system, guess_velocity, transport, state->domain.n_owned);
  state->sheet.velocity = transport->before;
  transport->before = transport->sheet.velocity;
}

/* Also after a failed solve, whose state is still written. */
void ice_transport_close_budget(ice_transport *transport, ice_state *state,
                                double volumes[ICE_BUDGET_TERMS], ice_error *err) {
  if (!transport->has_budgeted) return;
  transport->has_budgeted = false;
  const ice_system *system = &state->system;
  const ice_local n_owned = state->domain.n_owned;
  ice_error fault = {0};
  ice_transport of_term = {.sheet = state->sheet};
  for (of_term.term = 0; of_term.term < ICE_BUDGET_TERMS; of_term.term++) {
    ICE_EACH(system, budget_entry, &of_term, n_owned);
    volumes[of_term.term] += ice_system_sum(system, &fault);
  }
  if (fault.status) ice_fail(err, fault.status, "%s", fault.message);
  state->sheet.budget =
      ice_system_cleared(system, state->sheet.budget, n_owned, sizeof(double[ICE_BUDGET_TERMS]));
}
