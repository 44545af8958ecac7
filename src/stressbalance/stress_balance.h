/* A problem, set up on its processor and being solved. Everything here is collective. */
#ifndef ICE_STRESSBALANCE_STRESS_BALANCE_H
#define ICE_STRESSBALANCE_STRESS_BALANCE_H

#include "io/common/history.h"
#include "setup/problem.h"
#include "setup/processor.h"
#include "solver/solver.h"
#include "stressbalance/coulomb_limit.h"

typedef struct {
  const ice_problem *problem;
  const ice_processor *processor;
  ice_domain domain;
  ice_tile_plan plan;
  ice_equations equations;
  ice_system system;
  double removed_volume; /* of loose ice [m^3] */

  ice_solve solve;
  const ice_solver *solver;
  ice_solver_state *state;
  double setup_seconds, solve_seconds; /* totals, those before a restart included */
  double batch_began;                  /* by ice_clock() */
  ice_history history;

  bool in_time;      /* whether this solve is one of many, which show their progress together */
  bool pt_stands_in; /* for a multilevel solve that stalled */
  int64_t fallbacks, floors_met; /* so far; only the first of them draw warnings */
  bool is_bed_checked;           /* whether `weakest` is that of this solve */
  ice_weakest_body weakest;
} ice_stress_balance;

/* Shares the mesh out and plans its tiles, on the host alone. The problem and the processor must
 * outlive the simulation, which must not be moved. Free it even if this fails. */
ice_status ice_stress_balance_plan(ice_stress_balance *sim, const ice_problem *problem,
                                   const ice_processor *processor, ice_error *err);

/* The same, but it leaves loose ice to the caller. */
ice_status ice_stress_balance_share_out(ice_stress_balance *sim, const ice_problem *problem,
                                        const ice_processor *processor, ice_error *err);

/* After either, this puts the equations and the first guess on the processor. */
ice_status ice_stress_balance_start(ice_stress_balance *sim, ice_error *err);

/* Goes on from the velocity reached so far with another solver, or the same one afresh. */
ice_status ice_stress_balance_use(ice_stress_balance *sim, const ice_solver *solver,
                                  ice_error *err);

/* A short stretch of the solve, while its outcome is ICE_ITERATING. Shows the progress. */
ice_status ice_stress_balance_advance(ice_stress_balance *sim, ice_error *err);

/* All the rest of it, which fails unless it converges; or as much as an interrupt allows. */
ice_status ice_stress_balance_solve(ice_stress_balance *sim, ice_error *err);

/* Brings the host's equations up to date with the processor's, which a run in time changes: the
 * constraints, the ice's extent and the fields that are `wanted`; or with NULL, all of them. */
ice_status ice_stress_balance_fetch_equations(ice_stress_balance *sim, const bool *wanted,
                                              ice_error *err);

static inline bool ice_stress_balance_has_converged(const ice_stress_balance *sim) {
  return sim->solve.outcome == ICE_CONVERGED || sim->solve.outcome == ICE_AT_ROUNDING_FLOOR;
}

void ice_stress_balance_free(ice_stress_balance *sim); /* accepts a zeroed simulation */

#endif
