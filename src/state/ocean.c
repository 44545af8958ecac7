#include "state/ocean.h"

void ice_state_track_ocean(ice_state *state) {
  if (state->sheet.water) return;
  state->sheet.water = ice_system_allocate(&state->system, sizeof(int32_t));
  state->next_water = ice_system_allocate(&state->system, sizeof(int32_t));
  ice_state_field(state, ICE_FIELD_BED);
  ice_state_field(state, ICE_FIELD_ICE_LEVELSET);
}

/* Most floods end at once. The long ones ask less and less often whether they have. */
void ice_state_flood(ice_state *state, int32_t *water, ice_error *err) {
  enum { MOST_SWEEPS_AT_ONCE = 16 };
  ice_system *system = &state->system;
  const ice_sheet_job job = {state->sheet, water};
  for (int round = 0;; round++) {
    for (int i = 0; i < ice_min(1 + round / 2, MOST_SWEEPS_AT_ONCE); i++) {
      ICE_EACH(system, flood, &job, state->domain.n_owned);
      ice_halo_update(system, &system->halo, water, sizeof *water);
    }
    if (!(ice_system_sum(system, err) > 0)) return;
  }
}

void ice_state_settle_ocean(ice_state *state, ice_signals signals, ice_error *err) {
  if (signals.ocean_shrinks) ICE_EACH(&state->system, drain, &state->sheet, state->domain.n_nodes);
  if (signals.ocean_shrinks || signals.ocean_grows) ice_state_flood(state, state->sheet.water, err);
}
