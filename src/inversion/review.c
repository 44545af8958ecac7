#include "inversion/review.h"

#include "base/log.h"
#include "base/text.h"

#include <stdlib.h>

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

/* Ice at rest would miss by the mean speed. A sound fit misses by a tenth of it, and one on a poor
 * geometry by four tenths. */
static ice_status judge_misfit(const ice_inversion *inversion, const double *means, bool is_final,
                               ice_error *err) {
  const double misfit = last(inversion, ICE_FIT_MEAN_MISFIT), speed = means[ICE_SUM_SPEED];
  if (misfit <= fmax(0.45 * speed, 2 * means[ICE_SUM_ERROR]) || !is_final) return ICE_OK;
  const bool has_guess = inversion->fit.friction != ICE_FIELDS && !inversion->guesses_friction;
  char *text = ice_text_format(
      "%s: the best fit misses the observed velocity by %.3g m/yr on average, and that velocity is "
      "only %.3g m/yr; %scheck its unit and its axes, rheology.hardness, the geometry and the "
      "boundaries",
      inversion->deck->path, misfit, speed,
      has_guess ? "leave out the first guess of the friction, which may be far off, or " : "");
  if (misfit > 0.7 * speed)
    ice_fail(err, ICE_BAD_INPUT, "%s", text);
  else
    ice_warn(ice_inversion_system(inversion)->comm->log, "%s", text);
  free(text);
  return err->status;
}

static void warn_of_limits(const ice_inversion *inversion, const double *sums) {
  const ice_log *log = ice_inversion_system(inversion)->comm->log;
  const ice_deck *deck = inversion->deck;
  const double notable = 0.01, at_bound = sums[ICE_SUM_AT_BOUND] / inversion->observed_area;
  if (inversion->observed_area < 0.5 * inversion->ice_area)
    ice_warn(log,
             "%s: only %.2g%% of the ice is observed, and far from that part its flow is a guess",
             deck->path, 100 * inversion->observed_area / inversion->ice_area);
  if (at_bound > notable)
    ice_warn(log,
             "%s: on %.0f%% of the observed area the hardness is near the bound that "
             "inversion.hardness_factor sets; there it may be making up for the geometry",
             deck->path, 100 * at_bound);
  if (sums[ICE_SUM_IDLE_BED] > notable * inversion->grounded_area)
    ice_warn(log,
             "%s: on %.0f%% of the observed bed %s has no effect, since it or the effective "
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
      judge_misfit(inversion, means, has_settled || inversion->has_stalled, err))
    return err->status;
  ice_say(system->comm->log,
          "Fitted in %s steps, with %s linear solves: the misfit is %.3g m/yr on average and %.3g "
          "RMS, at a mean speed of %.3g",
          ice_count(record->steps).text, ice_count(record->linear_solves).text,
          last(inversion, ICE_FIT_MEAN_MISFIT), last(inversion, ICE_FIT_RMS_MISFIT),
          means[ICE_SUM_SPEED]);
  if (inversion->has_stalled)
    ice_warn(
        system->comm->log,
        "%s: the fit has stalled short of its least cost; look at its misfit, and try a longer "
        "inversion.smoothing or another first guess",
        deck->path);
  else if (!has_settled)
    ice_warn(
        system->comm->log,
        "%s: the fit was still changing after inversion.max_steps; raise that for a better one",
        deck->path);
  warn_of_limits(inversion, sums);
  return ICE_OK;
}
