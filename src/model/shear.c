#include "model/shear.h"

#include "base/log.h"

void ice_shear_profile(const ice_state *state, ice_vec2 *at_level[2]) {
  const ice_system *system = &state->system;
  const ice_sheet *sheet = &state->sheet;
  for (int i = 0; i < 2; i++)
    at_level[i] =
        ice_system_upload(system, sheet->velocity, state->domain.n_nodes, sizeof(ice_vec2));
  const ice_profile job = {*sheet, .surface = at_level[0], .basal = at_level[1]};
  if (ice_shears(&sheet->glacier.physics)) ICE_GATHER(system, profile, &job, NULL);
}

/* Evenly along the curve, and so the same on any number of ranks. */
static ice_vertex_sample take_sample(const ice_state *state, ice_local *count) {
  enum { ENOUGH = 2000 }; /* for a share to within about 1% */
  const ice_domain *domain = &state->domain;
  const ice_local stride = (ice_local)(domain->mesh->nodes.total / ENOUGH) | 1;
  const ice_local first = (ice_local)((stride - domain->first % stride) % stride);
  *count = (domain->n_owned - first + stride - 1) / stride;
  return (ice_vertex_sample){state->sheet, first, stride};
}

ice_status ice_shear_report_neglect(const ice_state *state, bool *has_reported, ice_error *err) {
  const double notable = 0.1;
  if (ice_shears(&state->sheet.glacier.physics) || *has_reported) return err->status;
  ice_local count = 0;
  const ice_vertex_sample sample = take_sample(state, &count);
  double sums[ICE_SUMS];
  ICE_TALLY(&state->system, tally_neglected_shear, &sample, count);
  if (ice_system_finish(&state->system, sums, err)) return err->status;
  const double area = sums[ICE_SUM_SHEARING_AREA];
  *has_reported = area > notable * sums[ICE_SUM_BED_AREA];
  if (*has_reported)
    ice_say(state->system.comm->log,
            "Shear would outrun sliding on %.0f%% of the grounded area, centred on x = %.0f, y = "
            "%.0f; rheology.vertical_shear takes it in",
            100 * area / sums[ICE_SUM_BED_AREA], sums[ICE_SUM_SHEARING_X] / area,
            sums[ICE_SUM_SHEARING_Y] / area);
  return ICE_OK;
}
