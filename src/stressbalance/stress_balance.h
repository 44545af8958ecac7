/* Solving for the velocity of a state. Everything here is collective. */
#ifndef ICE_STRESSBALANCE_STRESS_BALANCE_H
#define ICE_STRESSBALANCE_STRESS_BALANCE_H

#include "io/common/history.h"
#include "solver/solver.h"
#include "stressbalance/convergence.h"

typedef struct {
  ice_state *state;
  const char *name;   /* of the problem, for messages */
  bool may_fall_back; /* from multilevel on pt */
  bool is_quiet;      /* whether this solve is one of many, which show their progress together */

  ice_solve solve;          /* which borrows the state's velocity */
  const ice_solver *solver; /* its workspace is made by the first solve */
  ice_solver_state *workspace;
  double earlier_iterations; /* of the solves before this one */
  double seconds;            /* of all solves, those before a restart included */
  double batch_began;        /* by ice_clock() */
  ice_history history;

  bool pt_stands_in;             /* for a multilevel solve that stalled */
  int64_t fallbacks, floors_met; /* so far; only the first of them draw warnings */
  ice_bed_check bed;
} ice_stress_balance;

/* It must not be moved. The caller sets the solver, and the solve's limits. */
void ice_stress_balance_create(ice_stress_balance *flow, ice_state *state, const char *name);
void ice_stress_balance_free(ice_stress_balance *flow); /* accepts a zeroed one */

/* Takes in a state that has been updated. If that `is_final`, it drops its stencil first. */
ice_status ice_stress_balance_prepare(ice_stress_balance *flow, bool is_final, ice_error *err);

/* Then this begins a solve from the state's velocity. With `afresh`, what it does cannot depend on
 * the solves before. */
ice_status ice_stress_balance_begin(ice_stress_balance *flow, bool afresh, ice_error *err);

/* For a restart: see ice_solver. It may fall back to another method. */
ice_status ice_stress_balance_recall(ice_stress_balance *flow, const ice_vec2 *guess,
                                     ice_error *err);

/* Goes on from the velocity reached so far with another solver, or the same one anew. */
ice_status ice_stress_balance_use(ice_stress_balance *flow, const ice_solver *solver,
                                  ice_error *err);

/* Makes the next solve start with a new workspace, and with multilevel if pt has stood in. */
void ice_stress_balance_forget(ice_stress_balance *flow);

/* A short batch of iterations, while the outcome is ICE_ITERATING. Shows the progress. */
ice_status ice_stress_balance_advance(ice_stress_balance *flow, ice_error *err);

/* All the rest of the solve, which fails unless it converges; or as much as an interrupt allows. */
ice_status ice_stress_balance_solve(ice_stress_balance *flow, ice_error *err);

static inline bool ice_stress_balance_has_converged(const ice_stress_balance *flow) {
  return flow->solve.outcome == ICE_CONVERGED || flow->solve.outcome == ICE_AT_ROUNDING_FLOOR;
}

#endif
