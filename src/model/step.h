/* One step of the ice, with a velocity that is extrapolated. All collective. */
#ifndef ICE_MODEL_STEP_H
#define ICE_MODEL_STEP_H

#include "model/model.h"

/* The longest that are stable [s]. */
typedef struct {
  double step;    /* where the ice ends */
  double substep; /* anywhere */
} ice_stability;

/* Surveys a model that is up to date. */
ice_stability ice_step_plan(ice_model *model, ice_error *err);

/* Then this takes a step, to no later than `until`. It leaves the model
 * stale, and returns the length [s]. */
double ice_step_take(ice_model *model, ice_stability stable, double until, ice_error *err);

/* Once the model has been updated after a step of this length: whether its sources were within the
 * tolerance. Either way it sets the pace. */
bool ice_step_passes(ice_model *model, double step);

/* A span for which the velocity is sure to stay stable, if steps are [s]. */
double ice_step_relaxation_time(ice_model *model, ice_error *err);

/* The end of the first of as few even parts of the time up to `landing` as are no longer than this.
 */
double ice_even_end(double elapsed, double landing, double longest);

/* The end of the next step or interval, of at most `longest`, that follows the forcing. If the
 * forcing bends too much for that, it lowers `planned`. */
double ice_forced_end(ice_model *model, ice_forcing_use use, double longest, double until,
                      double *planned, ice_error *err);

#endif
