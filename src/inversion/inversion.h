/* What an inversion holds: it fits friction and hardness to an observed velocity. docs/inversion.md
 * explains the method, and inversion/gauss_newton.h carries it out. All collective. */
#ifndef ICE_INVERSION_INVERSION_H
#define ICE_INVERSION_INVERSION_H

#include "deck/deck.h"
#include "inversion/prior.h"
#include "io/common/fit_record.h"
#include "stressbalance/stress_balance.h"

/* Checkpoints hold these numbers. */
typedef enum { ICE_NO_FIT, ICE_FIT_DUE, ICE_FIT_STEPPING, ICE_FIT_DONE } ice_fit_stage;

enum { ICE_QUIET_STEPS = 2 }; /* after which a fit has settled */

/* The fit's arrays, but for the misfit, are held only while it is under way. */
typedef struct {
  const ice_deck *deck;
  ice_stress_balance *flow;
  bool guesses_friction;
  ice_fit_stage stage;
  ice_fit fit;
  ice_fit_record *record;

  ice_vec2f *last_step;
  double quiet_steps; /* running, that have gained little */
  double is_careful;  /* 1 once rough solves have misled it */
  double has_stalled; /* 1 if no step gains, though one should */

  /* What follows from the above. */
  double mean_thickness;                         /* [m] */
  double ice_area, observed_area, grounded_area; /* [m^2]; the last is observed too */
  ice_prior prior;
  ice_hierarchy tangent;
} ice_inversion;

/* `friction` is the field to fit, or ICE_FIELDS. The state must have the fitted fields as arrays at
 * the vertices. */
void ice_inversion_create(ice_inversion *inversion, const ice_deck *deck, ice_stress_balance *flow,
                          ice_field_id friction);
void ice_inversion_free(ice_inversion *inversion); /* accepts a zeroed one */

/* Takes in the observations of a state that has been updated, and makes the arrays. */
ice_status ice_inversion_open(ice_inversion *inversion, ice_error *err);
void ice_inversion_close(ice_inversion *inversion);

/* Lists what, with the velocity, the fields, the stage and the record, fixes all that follows. */
int ice_inversion_list_state(ice_inversion *inversion, ice_state_item *items);

static inline bool ice_inversion_is_pending(const ice_inversion *inversion) {
  return inversion->stage != ICE_NO_FIT && inversion->stage != ICE_FIT_DONE;
}

static inline ice_system *ice_inversion_system(const ice_inversion *inversion) {
  return &inversion->flow->state->system;
}

/* The fit, with the sheet as it is now: a solver may have moved its velocity. */
static inline const ice_fit *ice_inversion_job(ice_inversion *inversion) {
  inversion->fit.sheet = inversion->flow->state->sheet;
  return &inversion->fit;
}

#endif
