#include "inversion/review.h"

#include "base/log.h"
#include "base/text.h"

static double last(const ice_inversion *inversion, int column) {
  return inversion->record->history[column][inversion->record->steps];
}

/* No friction or hardness makes ice flow up its slope. `means` are in m/yr. */
static ice_status refuse_reversed(const ice_inversion *inversion, const double *means,
                                  ice_error *err) {
  for (int i = 0; i < 2; i++)
    if (means[ICE_SUM_ALONG_X + i] < -fmax(0.1 * means[ICE_SUM_SPEED], means[ICE_SUM_ERROR]))
      ice_fail(err, ICE_BAD_INPUT,
               "%s: inversion.v%c points against the flow that the geometry drives, over most of "
               "the ice; check its sign, that vx and vy are not swapped, and that both are along "
               "the axes of the mesh",
               inversion->deck->path, "xy"[i]);
  return err->status;
}

/* Even ice at rest would miss by no more than the mean speed. */
static ice_status refuse_distant(const ice_inversion *inversion, const double *means,
                                 ice_error *err) {
  const double misfit = last(inversion, ICE_FIT_MEAN_MISFIT);
  if (misfit <= means[ICE_SUM_SPEED] + means[ICE_SUM_ERROR]) return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: the best fit misses the observed velocity by %.3g m/yr on average, and that "
                  "velocity is only %.3g m/yr; check its unit and its axes, the geometry and the "
                  "boundaries, or let more be fitted",
                  inversion->deck->path, misfit, means[ICE_SUM_SPEED]);
}

static void warn_of_limits(const ice_inversion *inversion, const double *sums) {
  const ice_log *log = ice_inversion_system(inversion)->comm->log;
  const ice_deck *deck = inversion->deck;
  const double notable = 0.01, at_bound = sums[ICE_SUM_AT_BOUND] / inversion->observed_area;
  if (at_bound > notable)
    ice_warn(log,
             "%s: on %.2g%% of the observed area the hardness is near the bound that "
             "inversion.hardness_factor sets; there it may be making up for the geometry",
             deck->path, 100 * at_bound);
  if (sums[ICE_SUM_IDLE_BED] > notable * inversion->grounded_area)
    ice_warn(log,
             "%s: on %.2g%% of the observed bed %s has no effect, since it or the effective "
             "pressure is 0 or the law is at its Coulomb limit; friction.pressure_limit keeps that "
             "pressure up",
             deck->path, 100 * sums[ICE_SUM_IDLE_BED] / inversion->grounded_area,
             ice_field_table[inversion->fit.friction].key);
}

ice_status ice_review(ice_inversion *inversion, ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  const ice_deck *deck = inversion->deck;
  const ice_fit_record *record = inversion->record;
  double sums[ICE_SUMS], means[ICE_SUMS];
  ICE_TALLY(system, review_fit, ice_inversion_job(inversion), system->domain->n_owned);
  if (ice_system_finish(system, sums, err)) return err->status;
  for (int i = 0; i < ICE_SUMS; i++) means[i] = sums[i] * deck->year / inversion->observed_area;
  const bool has_settled = inversion->quiet_steps >= ICE_QUIET_STEPS;
  if (refuse_reversed(inversion, means, err) ||
      (has_settled && refuse_distant(inversion, means, err)))
    return err->status;
  ice_say(system->comm->log,
          "Fitted in %s steps, with %s linear solves: the misfit is %.3g m/yr on average and %.3g "
          "RMS, at a mean speed of %.3g",
          ice_count(record->steps).text, ice_count(record->linear_solves).text,
          last(inversion, ICE_FIT_MEAN_MISFIT), last(inversion, ICE_FIT_RMS_MISFIT),
          means[ICE_SUM_SPEED]);
  if (!has_settled)
    ice_warn(
        system->comm->log,
        "%s: the fit was still changing after inversion.max_steps; raise that for a better one",
        deck->path);
  warn_of_limits(inversion, sums);
  return ICE_OK;
}
