/* A run in time. Between its calls, the velocity is that of the thickness, unless an interrupt has
 * left it solving. All collective. */
#ifndef ICE_MODEL_MODEL_H
#define ICE_MODEL_MODEL_H

#include "forcing/forcing.h"
#include "masstransport/transport.h"

/* The books at some time. */
typedef struct {
  double elapsed;                  /* since the start [s] */
  double booked[ICE_BUDGET_TERMS]; /* since the start [m^3] */
} ice_mass_budget;

typedef struct {
  ice_stress_balance *sim;
  ice_dependencies dependencies;
  ice_extent room;
  ice_transport transport;
  ice_forcing forcing;

  ice_mass_budget now;
  ice_mass_budget written[2]; /* at the last output, and the one before */
  double first_volume;        /* [m^3] */
  double steps, last_step;    /* how many, and how long [s] */
  int64_t removals;           /* of loose ice */

  bool is_solving;           /* for the velocity of the present thickness */
  double earlier_iterations; /* those of the run before that solve */
  bool is_unsigned;          /* whether its checkpoint had no signatures of its data */
  bool has_gained;           /* whether this process has the first solve or a stretch behind it */
} ice_model;

/* In place of ice_stress_balance_plan(). Free both even if this fails, the evolution first. */
ice_status ice_model_plan(ice_model *model, ice_stress_balance *sim, const ice_problem *problem,
                          const ice_processor *processor, ice_error *err);

/* In place of ice_stress_balance_start(). */
ice_status ice_model_start(ice_model *model, ice_error *err);

/* Then either this solves for the first velocity, */
ice_status ice_model_begin(ice_model *model, ice_error *err);

/* or this brings the equations into line with a state that has been restored. */
ice_status ice_model_resume(ice_model *model, ice_error *err);

/* After that. A series may have gained a record that begins just now, and so have changed the
 * equations. Then the solve of the present is under way again. */
ice_status ice_model_check_velocity(ice_model *model, ice_error *err);

/* Finishes the solve that is under way; or else takes a stretch of steps, and none beyond `until`,
 * which is counted from the start [s]. Nothing that the solver has learnt outlives a stretch, so a
 * checkpoint after it needs none of that.
 *
 * An interrupt takes the stretch back, so that it changes no bit of the run. Only if that would
 * leave the process with no gain does the run stay where it has got to. */
ice_status ice_model_advance(ice_model *model, double until, ice_error *err);

/* An ice_total of the present state. */
double ice_model_total(const ice_model *model, int total, ice_error *err);

/* The volume that the books make the ice have [m^3]. Not collective. */
double ice_model_booked_volume(const ice_model *model, const ice_mass_budget *ledger);

/* By how much the volume differs from what the books make it [m^3]. */
double ice_model_budget_error(const ice_model *model, ice_error *err);

static inline double ice_model_year(const ice_model *model) {
  const ice_deck *deck = &model->sim->problem->deck;
  return (deck->time.start + model->now.elapsed) / deck->year;
}

void ice_model_free(ice_model *model); /* accepts a zeroed one */

#endif
