#include "masstransport/transport.h"

ice_transport ice_transport_create(ice_state *state) {
  const ice_system *system = &state->system;
  const ice_domain *domain = &state->domain;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_is_source(id)) ice_state_field(state, id);
  return (ice_transport){
      .before = ice_system_upload(system, state->sheet.velocity, domain->n_nodes, sizeof(ice_vec2)),
      .guess = ice_system_allocate(system, sizeof(ice_vec2)),
      .predicted = ice_system_allocate(system, sizeof(double)),
      .stage_slopes = {ice_system_allocate(system, sizeof(ice_slope)),
                       ice_system_allocate(system, sizeof(ice_slope))},
      .rings = ice_system_allocate(system, sizeof(int32_t)),
      .acceleration = ice_system_allocate(system, sizeof(ice_vec2f)),
      .cells = ice_system_array(system, domain->n_owned, sizeof(ice_cell)),
      .passages = ice_system_array(system, domain->n_owned, sizeof(ice_passage)),
      .first_sources = ice_system_array(system, domain->n_owned, sizeof(ice_sources)),
      .damping = ice_shears(&state->sheet.glacier.physics)
                     ? ice_system_array(system, domain->n_faces, sizeof(ice_vec2f))
                     : NULL,
      .repeating = ice_system_array(system, domain->n_owned / system->grain + 1, sizeof(int32_t)),
      .grain = system->grain};
}

void ice_transport_free(ice_transport *transport, const ice_system *system) {
  const void *arrays[] = {
      transport->before,          transport->guess,           transport->predicted,
      transport->stage_slopes[0], transport->stage_slopes[1], transport->rings,
      transport->acceleration,    transport->cells,           transport->passages,
      transport->first_sources,   transport->brackets,        transport->rim,
      transport->damping,         transport->repeating};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(system, arrays[i]);
  *transport = (ice_transport){0};
}

static void update_ghosts(ice_state *state, void *array, size_t size) {
  ice_halo_update(&state->system, &state->system.halo, array, size);
}

static double *thickness_of(const ice_state *state) {
  return ice_sheet_values(&state->sheet, ICE_FIELD_THICKNESS);
}

/* The two stages read each other's thickness and velocity. */
static void enter_stage(ice_transport *transport, const ice_state *state, ice_step_stage stage) {
  const bool corrects = stage == ICE_CORRECTING;
  transport->stage = stage;
  transport->sheet = state->sheet;
  transport->slopes = transport->stage_slopes[corrects];
  transport->next_thickness = corrects ? thickness_of(state) : transport->predicted;
  transport->next_velocity = corrects ? state->sheet.velocity : transport->before;
  if (!corrects) return;
  transport->sheet.glacier.fields[ICE_FIELD_THICKNESS].values = transport->predicted;
  transport->sheet.velocity = transport->before;
}

static void survey(ice_transport *transport, ice_state *state, ice_step_stage stage) {
  enter_stage(transport, state, stage);
  ICE_GATHER(&state->system, survey, transport, transport->repeats ? transport->repeating : NULL);
  update_ghosts(state, transport->slopes, sizeof *transport->slopes);
}

void ice_transport_damp_ripples(ice_transport *transport, ice_state *state, double interval) {
  if (!transport->damping) return;
  const ice_system *system = &state->system;
  const ice_ripples job = {state->sheet, ice_system_allocate(system, sizeof(ice_vec2)),
                           transport->damping, interval};
  ICE_EACH(system, find_surface_slope, &job, state->domain.n_owned);
  update_ghosts(state, job.slope, sizeof *job.slope);
  ICE_EACH(system, find_damping, &job, state->domain.n_faces);
  ice_system_release(system, job.slope);
}

void ice_transport_plan(ice_transport *transport, ice_state *state) {
  survey(transport, state, ICE_PLANNING);
}

void ice_transport_plan_again(ice_transport *transport, ice_state *state) {
  enter_stage(transport, state, ICE_PLANNING);
  ICE_EACH(&state->system, survey_again, transport, state->domain.n_owned);
  update_ghosts(state, transport->slopes, sizeof *transport->slopes);
}

/* Costs are those of a pair of stages on all cells. They are the same on any machine, so that bits
 * are. */
double ice_transport_cheapest_step(ice_transport *transport, ice_state *state, double substep,
                                   double longest, ice_error *err) {
  const double of_step = 2.5, of_substep = 0.05, cells_of_each_fast = 1.5;
  if (longest <= substep) return longest;
  transport->substep = substep;
  ICE_TALLY(&state->system, count_fast, transport, state->domain.n_owned);
  double fast[ICE_SUMS], best = substep, least_cost = INFINITY;
  ice_system_finish(&state->system, fast, err);
  for (int i = 0; i < ICE_SUBSTEP_CHOICES; i++) {
    const double step = fmin((2 << i) * substep, longest);
    const double share =
        fmin(cells_of_each_fast * fast[i] / (double)state->domain.mesh->nodes.total, 1);
    const double cost = (of_step + (step / substep - 1) * (of_substep + share)) / step;
    if (cost < least_cost) least_cost = cost, best = step;
  }
  return best;
}

static void mark_fast_cells(ice_transport *transport, ice_state *state) {
  ICE_EACH(&state->system, mark_fast, transport, state->domain.n_owned);
  update_ghosts(state, transport->rings, sizeof *transport->rings);
  for (transport->ring = 1; transport->ring <= ICE_SUBSTEP_REACH; transport->ring++) {
    ICE_EACH(&state->system, mark_ring, transport, state->domain.n_owned);
    update_ghosts(state, transport->rings, sizeof *transport->rings);
  }
}

static void flow(ice_transport *transport, ice_state *state, bool is_last) {
  ICE_GATHER(&state->system, flow, transport, transport->repeats ? transport->repeating : NULL);
  if (is_last) return;
  update_ghosts(state, transport->next_thickness, sizeof(double));
  update_ghosts(state, transport->next_velocity, sizeof(ice_vec2));
}

static void swap_velocities(ice_transport *transport, ice_state *state) {
  ice_vec2 *next = transport->before;
  transport->before = state->sheet.velocity;
  state->sheet.velocity = next;
}

void ice_transport_flow(ice_transport *transport, ice_state *state, int substeps) {
  transport->substep = transport->step / substeps;
  transport->inverse_step = 1 / transport->step;
  transport->inverse_substep = 1 / transport->substep;
  transport->has_budgeted = true;
  enter_stage(transport, state, ICE_PLANNING);
  if (substeps > 1) mark_fast_cells(transport, state);
  for (int i = 0; i < substeps; i++) {
    transport->repeats = i > 0;
    if (transport->repeats) survey(transport, state, ICE_PREDICTING);
    flow(transport, state, false);
    survey(transport, state, ICE_CORRECTING);
    flow(transport, state, i == substeps - 1);
  }
  transport->repeats = false;
  swap_velocities(transport, state);
}

void ice_transport_hold_sources(ice_transport *transport, ice_state *state) {
  transport->sheet = state->sheet;
  ICE_EACH(&state->system, hold_sources, transport, state->domain.n_owned);
  update_ghosts(state, thickness_of(state), sizeof(double));
}

void ice_transport_need_brackets(ice_transport *transport, const ice_state *state, bool needs) {
  if (needs == (transport->brackets != NULL)) return;
  ice_system_release(&state->system, transport->brackets);
  transport->brackets =
      needs ? ice_system_array(&state->system, state->domain.n_owned, sizeof(ice_source_bracket))
            : NULL;
}

void ice_transport_narrow_brackets(ice_transport *transport, ice_state *state, int trial) {
  transport->trial = trial;
  ICE_EACH(&state->system, narrow_bracket, transport, state->domain.n_owned);
}

void ice_transport_add_sources(ice_transport *transport, ice_state *state) {
  transport->sheet = state->sheet;
  transport->earlier_water = state->sheet.water;
  if (transport->has_melt && state->sheet.grounding_line_moves && state->sheet.water)
    transport->sheet.water = ice_state_foresee_water(state);
  ICE_TALLY(&state->system, add_sources, transport, state->domain.n_owned);
  update_ghosts(state, thickness_of(state), sizeof(double));
}

void ice_transport_carry_velocity(ice_transport *transport, ice_state *state) {
  transport->sheet = state->sheet;
  ICE_EACH(&state->system, carry_velocity, transport, state->domain.n_owned);
  swap_velocities(transport, state);
  update_ghosts(state, state->sheet.velocity, sizeof(ice_vec2));
}

/* Also after a failed solve, whose state is still written. */
void ice_transport_close_budget(ice_transport *transport, ice_state *state,
                                double volumes[ICE_BUDGET_TERMS], ice_error *err) {
  if (!transport->has_budgeted) return;
  transport->has_budgeted = false;
  ICE_TALLY(&state->system, empty_budget, &state->sheet, state->domain.n_owned);
  ice_error fault = {0};
  double sums[ICE_SUMS];
  if (ice_system_finish(&state->system, sums, &fault))
    ice_fail(err, fault.status, "%s", fault.message);
  for (int term = 0; term < ICE_BUDGET_TERMS; term++) volumes[term] += sums[term];
}
