#include "front/tracking.h"

#include "state/ocean.h"

void ice_front_need(ice_front *front, ice_state *state) {
  const ice_system *system = &state->system;
  state->sheet.has_front = true;
  state->sheet.glacier.weighs_by_ice = state->cuts_triangles;
  ice_state_need_array(state, ICE_FIELD_ICE_LEVELSET, -ICE_FAR);
  ice_state_field(state, ICE_FIELD_BED);
  if (front->is_placed) return;
  front->is_placed = ice_system_array(system, state->domain.n_owned, sizeof(bool));
  for (int i = 0; i < ICE_COUNT(front->scratch); i++)
    front->scratch[i] = ice_system_allocate(system, sizeof(double));
  front->departed = ice_system_allocate(system, sizeof(double));
  if (!state->sheet.budget) return; /* the rest is for steps */
  state->sheet.stirred = ice_system_allocate(system, sizeof(int32_t));
  front->ablation = ice_system_array(system, state->domain.n_faces, sizeof(ice_ablation));
  front->rim_ablation = ice_system_allocate(system, sizeof(ice_ablation));
  front->means = ice_system_allocate(system, sizeof(ice_rim_vertex));
  front->reach = ice_system_allocate(system, sizeof(int32_t));
}

void ice_front_free(ice_front *front, const ice_system *system) {
  const void *arrays[] = {front->ablation, front->rim_ablation, front->means,      front->is_placed,
                          front->departed, front->scratch[0],   front->scratch[1], front->reach};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(system, arrays[i]);
  *front = (ice_front){0};
}

static void update_ghosts(ice_state *state, void *array, size_t size) {
  ice_halo_update(&state->system, &state->system.halo, array, size);
}

/* Runs a loop from one array of the vertices to another, and sets the ghosts of that. */
#define PASS(front, state, loop, source, target, count)                                            \
  do {                                                                                             \
    (front)->from = (source);                                                                      \
    (front)->to = (target);                                                                        \
    ICE_EACH(&(state)->system, loop, front, (state)->domain.count);                                \
    update_ghosts(state, (front)->to, sizeof(double));                                             \
  } while (0)

/* From the rim's values in the second of the scratch arrays. Among obtuse triangles, the shortest
 * way to the rim runs through other vertices off it, which takes three sweeps to find. */
static void complete_levelset(ice_front *front, ice_state *state) {
  PASS(front, state, redistance, front->scratch[1], front->scratch[0], n_owned);
  PASS(front, state, redistance, front->scratch[0], front->scratch[1], n_owned);
  PASS(front, state, finish_levelset, front->scratch[1], ice_levelset_of(&state->sheet), n_owned);
}

static double *thickness_of(const ice_state *state) {
  return ice_sheet_values(&state->sheet, ICE_FIELD_THICKNESS);
}

void ice_front_place(ice_front *front, ice_state *state) {
  ice_state_field(state, ICE_FIELD_SURFACE_MASS_BALANCE);
  front->transport = (ice_transport){.sheet = state->sheet};
  front->transport.sheet.stirred = NULL; /* it may come to lie anywhere */
  PASS(front, state, choose_side, NULL, front->departed, n_owned);
  PASS(front, state, join_new_ice, front->departed, front->scratch[0], n_owned);
  PASS(front, state, join_new_ice, front->scratch[0], front->departed, n_owned); /* in its bays */
  PASS(front, state, place_front, front->departed, front->scratch[1], n_owned);
  complete_levelset(front, state);
}

void ice_front_fill_rim(ice_front *front, ice_state *state) {
  front->transport.sheet = state->sheet;
  update_ghosts(state, thickness_of(state), sizeof(double));
  PASS(front, state, fill_rim, NULL, thickness_of(state), n_owned);
}

void ice_front_find_rates(const ice_front *front, ice_state *state, const ice_evaluation *rate) {
  ice_ablation_job job = {.front = *front};
  if (rate) job.rate = rate->bound, job.check = rate->check;
  ICE_EACH(&state->system, find_ablation, &job, state->domain.n_faces);
}

static void survey_and_find_rates(ice_front *front, ice_state *state, const ice_evaluation *rate) {
  ICE_EACH(&state->system, survey_rim, front, state->domain.n_owned);
  update_ghosts(state, front->means, sizeof *front->means);
  ice_front_find_rates(front, state, rate);
}

void ice_front_limit_step(ice_front *front, ice_state *state, const ice_evaluation *rate) {
  if (!state->sheet.front_moves) return;
  front->transport.sheet = state->sheet;
  survey_and_find_rates(front, state, rate);
}

static void move_levelset(ice_front *front, ice_state *state) {
  front->applies_criteria = true; /* no pinhole closes that would be cut again */
  PASS(front, state, predict_levelset, ice_levelset_of(&state->sheet), front->scratch[0], n_nodes);
  PASS(front, state, correct_levelset, front->scratch[0], front->scratch[1], n_owned);
  complete_levelset(front, state);
}

/* Takes the ice to the triangles that the front has entered. */
static void widen_extent(ice_front *front, ice_transport *transport, ice_state *state) {
  const ice_system *system = &state->system;
  const ice_sheet *sheet = &front->transport.sheet;
  update_ghosts(state, thickness_of(state), sizeof(double));
  update_ghosts(state, sheet->velocity, sizeof(ice_vec2));
  if (front->has_rate) update_ghosts(state, front->rim_ablation, sizeof(ice_ablation));
  ICE_EACH(system, apply_flotation, sheet, state->domain.n_nodes);
  ICE_EACH(system, find_mask, sheet, state->domain.n_faces);
  ice_transport_plan_again(transport, state);
}

void ice_front_begin_step(ice_front *front, ice_transport *transport, ice_state *state) {
  const bool moves = state->sheet.front_moves;
  if (!transport->rim)
    transport->rim =
        ice_system_array(&state->system, state->domain.n_owned, sizeof *transport->rim);
  front->transport = *transport;
  if (moves) move_levelset(front, state);
  front->transport.sheet.departed = state->sheet.departed =
      moves ? front->departed : ice_levelset_of(&state->sheet);
  PASS(front, state, open_rim_cell, NULL, front->scratch[0], n_owned);
  if (moves) widen_extent(front, transport, state);
}

void ice_front_end_step(ice_front *front, const ice_transport *transport, ice_state *state) {
  const bool moves = state->sheet.front_moves;
  front->transport = *transport;
  front->transport.sheet = state->sheet;
  state->sheet.departed = NULL;
  if (moves) PASS(front, state, trim_rim_cell, front->scratch[0], thickness_of(state), n_owned);
  PASS(front, state, settle_rim_cell, front->scratch[0], front->scratch[1], n_owned);
  if (!moves) return;
  ICE_EACH(&state->system, share_excess, front, state->domain.n_owned);
  update_ghosts(state, thickness_of(state), sizeof(double));
}

bool ice_front_needs_revising(const ice_front *front, const ice_state *state) {
  return state->sheet.front_moves &&
         (front->has_rate || state->sheet.glacier.physics.calving_law != ICE_GIVEN_RATE);
}

void ice_front_revise_step(ice_front *front, ice_state *state, const ice_evaluation *rate) {
  double *level = ice_levelset_of(&state->sheet);
  if (state->sheet.water) front->transport.sheet.water = ice_state_foresee_water(state);
  ice_evaluation quiet = rate ? *rate : (ice_evaluation){0};
  quiet.check.is_silent = true; /* what it would refuse may be about to calve */
  survey_and_find_rates(front, state, &quiet);
  if (!front->has_rate) return;
  PASS(front, state, revise_levelset, level, front->scratch[0], n_nodes);
  PASS(front, state, book_revision, front->scratch[0], level, n_owned);
}

void ice_front_cut(ice_front *front, ice_state *state, bool applies_criteria, ice_error *err) {
  double *level = ice_levelset_of(&state->sheet);
  front->transport.sheet = state->sheet;
  front->applies_criteria = applies_criteria;
  front->from = level;
  front->to = front->scratch[0];
  ICE_EACH(&state->system, mark_for_calving, front, state->domain.n_nodes);
  update_ghosts(state, front->reach, sizeof *front->reach);
  if (ice_has_criterion(front, ICE_MASKED)) update_ghosts(state, front->to, sizeof(double));
  if (ice_has_criterion(front, ICE_TOO_THIN) || ice_has_criterion(front, ICE_NEAR_FLOTATION) ||
      ice_has_criterion(front, ICE_BY_LAW))
    ice_state_flood(state, front->reach, err);
  ICE_EACH(&state->system, stir_by_calving, front, state->domain.n_faces);
  PASS(front, state, cut_levelset, front->departed, level, n_owned);
  PASS(front, state, book_cut, NULL, thickness_of(state), n_owned);
}
