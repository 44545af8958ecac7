#include "inversion/prior.h"

static ice_status coarsen(ice_hierarchy *levels, bool reaggregate, ice_error *err) {
  const ice_jacobian job = {levels->finest.a.rows, .row_sums = levels->row_sums};
  ICE_EACH(levels->system, complete_row, &job, job.matrix.n_rows);
  return ice_hierarchy_coarsen(levels, reaggregate, err);
}

/* The aggregates of the prior itself serve for every diagonal. */
ice_status ice_prior_create(ice_prior *prior, ice_system *system, double reach, ice_error *err) {
  const ice_local count = system->domain->n_owned;
  if (ice_hierarchy_create(&prior->levels, system, err)) return err->status;
  prior->row_sums = ice_system_array(system, count, ice_block_bytes(ICE_FINE));
  const ice_smoothing job = {*system->sheet, prior->levels.finest.a.rows, prior->row_sums, reach};
  ICE_EACH(system, assemble_laplacian, &job, count);
  ice_system_copy(system, prior->levels.row_sums, prior->row_sums,
                  count * ice_block_bytes(ICE_FINE));
  return coarsen(&prior->levels, true, err);
}

void ice_prior_free(ice_prior *prior) {
  if (prior->levels.system) ice_system_release(prior->levels.system, prior->row_sums);
  ice_hierarchy_free(&prior->levels);
  prior->row_sums = NULL;
}

ice_status ice_prior_coarsen(ice_prior *prior, ice_error *err) {
  return coarsen(&prior->levels, false, err);
}

/* With row sums a pass works on differences, so the stored diagonal plays no part. */
void ice_prior_apply(ice_prior *prior, ice_vec2f *controls, float gain, ice_vec2f *out) {
  ice_matrix_pass(&prior->levels.finest.a, prior->levels.system, (float *)controls,
                  (ice_pass){.gain = -gain, .out = (float *)out, .row_sums = prior->row_sums});
}
