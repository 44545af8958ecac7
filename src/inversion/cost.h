/* From an inversion's controls to their velocity, and to its cost. All collective. */
#ifndef ICE_INVERSION_COST_H
#define ICE_INVERSION_COST_H

#include "inversion/inversion.h"

/* Makes the fields and the equations those of the controls. */
ice_status ice_cost_apply_controls(ice_inversion *inversion, ice_error *err);

/* The last has full precision. A trial is not worth a long struggle, and its failure is no error.
 */
typedef enum { ICE_ROUGH_SOLVE, ICE_TRIAL_SOLVE, ICE_LAST_SOLVE } ice_solve_kind;

/* From the state's velocity. Returns whether it has converged. */
bool ice_cost_solve(ice_inversion *inversion, ice_solve_kind kind, ice_error *err);

/* Means over the observed area. */
typedef struct {
  double data;      /* the cost of the misfit */
  double roughness; /* that of the prior, over the square of the smoothing length [m^-2] */
  double mean, rms; /* of the misfit [m s^-1] */
} ice_cost;

/* Also sets the fit's misfit. */
ice_cost ice_cost_measure(ice_inversion *inversion, ice_error *err);

static inline double ice_cost_total(const ice_inversion *inversion, ice_cost cost) {
  return cost.data + inversion->fit.smoothing * inversion->fit.smoothing * cost.roughness;
}

#endif
