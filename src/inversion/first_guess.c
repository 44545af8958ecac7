#include "inversion/first_guess.h"

/* For a problem that a loop has just posed. */
static ice_status smooth(ice_inversion *inversion, ice_guess *job, ice_error *err) {
  const ice_cg_limits limits = {.reduction = 1e-5, .iterations = 40};
  job->scale = sqrt(ice_system_sum(ice_inversion_system(inversion), err));
  if (err->status || ice_prior_coarsen(&inversion->prior, err)) return err->status;
  job->smooth = ice_cg_solve(&inversion->prior.levels, job->rough, job->scale, limits,
                             (ice_interrupt){0}, err)
                    .correction;
  inversion->record->linear_solves++;
  return err->status;
}

static ice_status guess(ice_inversion *inversion, ice_guess *job, ice_error *err) {
  ice_system *system = ice_inversion_system(inversion);
  const ice_local count = system->domain->n_owned;
  ICE_EACH(system, pose_driving_stress, job, count);
  if (smooth(inversion, job, err)) return err->status;

  double sums[ICE_SUMS];
  ICE_TALLY(system, guess_friction, job, count);
  if (ice_system_finish(system, sums, err)) return err->status;
  if (sums[ICE_SUM_GUESSED_AREA] == 0)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: no grounded ice that can bear drag has an observed velocity, so nothing "
                    "tells its friction; give %s",
                    inversion->deck->path, ice_field_table[job->fit.friction].key);
  job->mean = sums[ICE_SUM_LOG_GUESS] / sums[ICE_SUM_GUESSED_AREA];

  ICE_EACH(system, pose_friction, job, count);
  if (smooth(inversion, job, err)) return err->status;
  ICE_EACH(system, take_friction_guess, job, count);
  ice_halo_update(system, &system->halo, job->fit.first, sizeof *job->fit.first);
  return ICE_OK;
}

ice_status ice_first_guess_friction(ice_inversion *inversion, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  ice_guess job = {*ice_inversion_job(inversion), inversion->prior.levels.row_sums,
                   .rough = ice_system_allocate(system, sizeof(ice_vec2))};
  guess(inversion, &job, err);
  ice_system_release(system, job.rough);
  return err->status;
}
