#include "inversion/inversion.h"

#include "base/memory.h"
#include "state/transfer.h"

void ice_inversion_create(ice_inversion *inversion, const ice_deck *deck, ice_stress_balance *flow,
                          ice_field_id friction) {
  *inversion =
      (ice_inversion){deck, flow, .stage = ICE_FIT_DUE,
                      .fit = {.friction = friction,
                              .hardness = deck->inversion.hardness,
                              .bound = log(deck->inversion.hardness_factor),
                              .error_floor = deck->inversion.error_floor,
                              .relative_error = deck->inversion.relative_error,
                              .misfit = ice_system_allocate(&flow->state->system, sizeof(double))},
                      .record = ice_alloc(1, sizeof(ice_fit_record))};
}

void ice_inversion_close(ice_inversion *inversion) {
  ice_fit *fit = &inversion->fit;
  const void *arrays[] = {fit->first, fit->by_control, fit->controls,      fit->observed,
                          fit->error, fit->area,       fit->surface_ratio, inversion->last_step};
  for (int i = 0; i < ICE_COUNT(arrays); i++)
    ice_system_release(ice_inversion_system(inversion), arrays[i]);
  fit->first = fit->by_control = fit->observed = NULL;
  fit->controls = inversion->last_step = NULL;
  fit->error = fit->area = fit->surface_ratio = NULL;
  ice_prior_free(&inversion->prior);
  ice_hierarchy_free(&inversion->tangent);
}

void ice_inversion_free(ice_inversion *inversion) {
  if (!inversion->stage) return;
  ice_inversion_close(inversion);
  ice_system_release(ice_inversion_system(inversion), inversion->fit.misfit);
  free(inversion->record);
  *inversion = (ice_inversion){0};
}

static void import_observations(ice_fit *fit, const ice_system *system) {
  const ice_field *fields = system->domain->mesh->fields;
  fit->observed = ice_system_allocate(system, sizeof *fit->observed);
  for (int i = 0; i < 2; i++) {
    const ice_field *part = &fields[ICE_FIELD_OBSERVED_VX + i];
    ice_import(system, ice_component(fit->observed, i),
               (ice_slab_array){part->values, ICE_AT_NODES, 1, .uniform = part->uniform}, NULL);
  }
  fit->error = ice_import_new(system, fields[ICE_FIELD_OBSERVED_ERROR], ICE_AT_NODES);
}

ice_status ice_inversion_open(ice_inversion *inversion, ice_error *err) {
  ice_system *system = ice_inversion_system(inversion);
  ice_fit *fit = &inversion->fit;
  ice_inversion_close(inversion);
  ice_state_need_stencil(inversion->flow->state);
  fit->first = ice_system_allocate(system, sizeof *fit->first);
  fit->by_control = ice_system_allocate(system, sizeof *fit->by_control);
  fit->controls = ice_system_allocate(system, sizeof *fit->controls);
  fit->area = ice_system_allocate(system, sizeof *fit->area);
  if (ice_shears(&inversion->deck->physics))
    fit->surface_ratio = ice_system_allocate(system, sizeof *fit->surface_ratio);
  inversion->last_step = ice_system_allocate(system, sizeof *inversion->last_step);
  import_observations(fit, system);

  const double reach = 30; /* in mean ice thicknesses */
  double sums[ICE_SUMS];
  ICE_TALLY(system, survey_observations, ice_inversion_job(inversion), system->domain->n_owned);
  if (ice_system_finish(system, sums, err)) return err->status;
  inversion->ice_area = sums[ICE_SUM_ICE_AREA];
  inversion->observed_area = sums[ICE_SUM_OBSERVED_AREA];
  inversion->grounded_area = sums[ICE_SUM_OBSERVED_GROUNDED_AREA];
  if (inversion->observed_area == 0)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "%s: none of the ice that is free to move has an observed velocity; check where "
        "inversion.vx and inversion.vy have values",
        inversion->deck->path);
  inversion->mean_thickness = sums[ICE_SUM_ICE_VOLUME] / inversion->ice_area;
  fit->reach = reach * inversion->mean_thickness;
  return ice_prior_create(&inversion->prior, system, fit->reach, err);
}

int ice_inversion_list_state(ice_inversion *inversion, ice_state_item *items) {
  const ice_state_item state[] = {{"fit_misfit", .scalars = inversion->fit.misfit},
                                  {"fit_first", .vectors = inversion->fit.first},
                                  {"fit_controls", .short_vectors = inversion->fit.controls},
                                  {"fit_last_step", .short_vectors = inversion->last_step},
                                  {"fit_smoothing", .number = &inversion->fit.smoothing},
                                  {"fit_is_careful", .number = &inversion->is_careful},
                                  {"fit_has_stalled", .number = &inversion->has_stalled},
                                  {"fit_quiet_steps", .number = &inversion->quiet_steps}};
  const int count = inversion->stage == ICE_FIT_DONE ? 1 : ICE_COUNT(state);
  memcpy(items, state, count * sizeof *items);
  return count;
}
