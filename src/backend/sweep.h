/* One sweep of the pseudo-transient iteration, as each vertex sees it. */
#ifndef ICE_BACKEND_SWEEP_H
#define ICE_BACKEND_SWEEP_H

#include "physics/constraint.h"
#include "physics/membrane.h"

/* Sums over the owned vertices. With r the residual, D the bounds, and d the step: */
enum {
  ICE_SUM_RESIDUAL,      /* r . r */
  ICE_SUM_ABOVE_NOISE,   /* the same, of the part of r that rounding cannot explain */
  ICE_SUM_OLD_STEP,      /* d . r, with the step that led to this residual */
  ICE_SUM_NEW_STEP,      /* d . r, with the step that this residual leads to */
  ICE_SUM_NEW_STEP_SIZE, /* d . D d, of that step */
  ICE_SWEEP_SUMS
};

/* Arrays are the back end's. Per vertex:
 *
 *   step <- momentum * step + gain * r / D
 *   next <- velocity + step + lookahead * (the change in step)
 *
 * A sliding vertex keeps its step as one number, in x, so that rounding can't take it off line. */
typedef struct {
  const ice_vec2 *velocity; /* with ghosts [m s^-1] */
  ice_vec2 *next;
  ice_vec2f *step; /* if NULL, a measuring sweep moves nothing, and `next` is not used */
  float momentum, gain, lookahead;
  bool measure;       /* whether to add to the sums */
  double noise;       /* the relative error in velocity that counts as rounding */
  ice_vec2 *residual; /* if measuring, receives r [N]; may be NULL */
} ice_sweep;

ICE_POINTWISE float ice_relaxed_step(const ice_sweep *sweep, float step, double residual,
                                     float bound) {
  return bound > 0 ? sweep->momentum * step + sweep->gain * ((float)residual / bound) : 0;
}

ICE_POINTWISE void ice_measure_component(double *sums, double residual, double bound, double noise,
                                         double old_step, double new_step) {
  const double above_noise = fmax(fabs(residual) - bound * noise, 0.0);
  sums[ICE_SUM_RESIDUAL] += residual * residual;
  sums[ICE_SUM_ABOVE_NOISE] += above_noise * above_noise;
  sums[ICE_SUM_OLD_STEP] += old_step * residual;
  sums[ICE_SUM_NEW_STEP] += new_step * residual;
  sums[ICE_SUM_NEW_STEP_SIZE] += new_step * new_step * bound;
}

/* The forces on a vertex, once its triangles have been gathered. */
typedef struct {
  ice_vec2 residual; /* load less resistance [N] */
  ice_vec2f bound;
} ice_balance;

ICE_POINTWISE void ice_balance_add(ice_balance *balance, const ice_resistance *resistance,
                                   int corner) {
  balance->residual.x -= resistance->force.x.at[corner];
  balance->residual.y -= resistance->force.y.at[corner];
  balance->bound.x += resistance->bound_x[corner];
  balance->bound.y += resistance->bound_y[corner];
}

/* Callers give `measure` as a constant, so that a sweep that only moves has no branch. */
ICE_POINTWISE bool ice_sweep_moves(const ice_sweep *sweep, bool measure) {
  return !measure || sweep->step;
}

ICE_POINTWISE ice_vec2f ice_last_step(const ice_sweep *sweep, ice_local v, bool measure) {
  const ice_vec2f none = {0, 0};
  return ice_sweep_moves(sweep, measure) ? sweep->step[v] : none;
}

/* Moves vertex `v`, whose velocity is `u` and whose ice_last_step() is `old`. Unless `sums` is
 * NULL, it adds to them. */
ICE_POINTWISE void ice_relax_vertex(const ice_sweep *sweep, ice_local v, ice_vec2 u, ice_vec2f old,
                                    ice_balance balance, int32_t constraint,
                                    const ice_vec2 *directions, double *sums) {
  ice_vec2 r = balance.residual, along = {1, 0};
  ice_vec2f bound = balance.bound;
  if (constraint != ICE_FREE) {
    along.x = 0;
    if (constraint != ICE_DIRICHLET) along = directions[constraint];
    r.x = along.x * r.x + along.y * r.y;
    bound.x = (float)(along.x * along.x * bound.x + along.y * along.y * bound.y);
    r.y = bound.y = 0;
  }
  const ice_vec2f step = {ice_relaxed_step(sweep, old.x, r.x, bound.x),
                          ice_relaxed_step(sweep, old.y, r.y, bound.y)};
  const ice_vec2f move = {step.x + sweep->lookahead * (step.x - old.x),
                          step.y + sweep->lookahead * (step.y - old.y)};
  const ice_vec2 next = {u.x + along.x * move.x, u.y + (along.y * move.x + move.y)};
  if (ice_sweep_moves(sweep, sums)) sweep->step[v] = step, sweep->next[v] = next;
  if (!sums) return;

  const double noise = sweep->noise * (fabs(u.x) + fabs(u.y));
  ice_measure_component(sums, r.x, bound.x, noise, old.x, step.x);
  ice_measure_component(sums, r.y, bound.y, noise, old.y, step.y);
  const ice_vec2 residual = {along.x * r.x, along.y * r.x + r.y};
  if (sweep->residual) sweep->residual[v] = residual;
}

#endif
