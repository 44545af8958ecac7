/* A run in time. Between its calls, the velocity is that of the thickness, unless an interrupt has
 * left it solving. All collective. */
#ifndef ICE_MODEL_MODEL_H
#define ICE_MODEL_MODEL_H

#include "forcing/forcing.h"
#include "masstransport/transport.h"

/* The books at some time. */
typedef struct {
  double elapsed;           /* since the start [s] */
  double booked[ICE_BOOKS]; /* since the start [m^3] */
} ice_ledger;

typedef struct {
  ice_simulation *sim;
  ice_changes changes;
  ice_room room;
  ice_sheet sheet;
  ice_forcing forcing;

  ice_ledger now;
  ice_ledger written[2];   /* at the last output, and the one before */
  double first_volume;     /* [m^3] */
  double steps, last_step; /* how many, and how long [s] */
  int64_t removals;        /* of loose ice */

  bool is_solving;           /* for the velocity of the present thickness */
  double earlier_iterations; /* those of the run before that solve */
  bool is_unsigned;          /* whether its checkpoint had no signatures of its data */
  bool has_gained;           /* whether this process has the first solve or a stretch behind it */
} ice_evolution;

/* In place of ice_simulation_plan(). Free both even if this fails, the evolution first. */
ice_status ice_evolution_plan(ice_evolution *evolution, ice_simulation *sim,
                              const ice_problem *problem, const ice_processor *processor,
                              ice_error *err);

/* In place of ice_simulation_start(). */
ice_status ice_evolution_start(ice_evolution *evolution, ice_error *err);

/* Then either this solves for the first velocity, */
ice_status ice_evolution_begin(ice_evolution *evolution, ice_error *err);

/* or this brings the equations into line with a state that has been restored. */
ice_status ice_evolution_resume(ice_evolution *evolution, ice_error *err);

/* After that. A series may have gained a record that begins just now, and so have changed the
 * equations. Then the solve of the present is under way again. */
ice_status ice_evolution_check_velocity(ice_evolution *evolution, ice_error *err);

/* Finishes the solve that is under way; or else takes a stretch of steps, and none beyond `until`,
 * which is counted from the start [s]. Nothing that the solver has learnt outlives a stretch, so a
 * checkpoint after it needs none of that.
 *
 * An interrupt takes the stretch back, so that it changes no bit of the run. Only if that would
 * leave the process with no gain does the run stay where it has got to. */
ice_status ice_evolution_advance(ice_evolution *evolution, double until, ice_error *err);

/* An ice_total of the present state. */
double ice_evolution_total(const ice_evolution *evolution, int total, ice_error *err);

/* The volume that the books make the ice have [m^3]. Not collective. */
double ice_evolution_booked_volume(const ice_evolution *evolution, const ice_ledger *ledger);

/* By how much the volume differs from what the books make it [m^3]. */
double ice_evolution_budget_error(const ice_evolution *evolution, ice_error *err);

static inline double ice_evolution_year(const ice_evolution *evolution) {
  const ice_deck *deck = &evolution->sim->problem->deck;
  return (deck->time.start + evolution->now.elapsed) / deck->year;
}

void ice_evolution_free(ice_evolution *evolution); /* accepts a zeroed one */

#endif
