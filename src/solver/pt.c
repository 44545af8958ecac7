/* The accelerated pseudo-transient iteration, which finds its own damping from a Rayleigh quotient
 * (after Duretz et al. 2026, Geosci. Model Dev. 19, 5343). docs/solvers.md has the formulas. */
#include "base/memory.h"
#include "solver/solver.h"

#include <float.h>

enum { SWEEPS_BETWEEN_CHECKS = 50, SWEEPS_BETWEEN_POLLS = 10 };

/* Momentum hardly damps the fastest modes, and where ice hardly strains, its changing viscosity
 * feeds them. That chatter would read as a great stiffness, and the damping to match would hold up
 * the slow modes. Looking ahead damps each mode in proportion to its stiffness. */
static const double LOOKAHEAD = 0.05;
/* The bounds put every eigenvalue of the scaled matrix below 1. So this is 98% of the stable limit,
 * which is 2 / (1 + 2 LOOKAHEAD). */
static const double GAIN = 1.78;
static const double SHARE_OF_CRITICAL_DAMPING = 0.85, MOST_DAMPING = 0.5;

struct ice_solver_state {
  ice_vec2 *next;
  ice_vec2f *step;
  double momentum;
  double best_residual, best_iteration; /* when the residual last fell by a good part */
};

static double momentum_for(double damping) { return (1 - damping) / (1 + damping); }

static void resume(ice_solver_state *pt, ice_solve *solve, bool afresh) {
  (void)afresh;
  const ice_system *system = solve->system;
  ice_system_release(system, pt->next);
  ice_system_release(system, pt->step);
  *pt = (ice_solver_state){.next = ice_system_allocate(system, sizeof *pt->next),
                           .step = ice_system_allocate(system, sizeof *pt->step),
                           .momentum = momentum_for(MOST_DAMPING),
                           .best_residual = DBL_MAX};
  ice_system_copy(system, pt->next, solve->velocity, system->domain->n_nodes * sizeof *pt->next);
}

static ice_solver_state *create(ice_solve *solve) {
  ice_solver_state *pt = ice_alloc(1, sizeof *pt);
  resume(pt, solve, true);
  return pt;
}

static void destroy(ice_solver_state *pt, ice_solve *solve) {
  ice_system_release(solve->system, pt->next);
  ice_system_release(solve->system, pt->step);
  free(pt);
}

/* Leaves the solve with the velocity that the sweep started from, since it is that one's residual
 * that a sweep finds. */
static void sweep(ice_solver_state *pt, ice_solve *solve, bool measure) {
  ice_vec2 *velocity = pt->next;
  pt->next = solve->velocity;
  solve->velocity = velocity;
  /* Rounding errors pile up like a random walk, for as long as the momentum remembers them. */
  const double noise = DBL_EPSILON * (4 + 2 / sqrt(1 - pt->momentum));
  ice_system_sweep(solve->system, &(ice_sweep){.velocity = velocity,
                                               .next = pt->next,
                                               .step = pt->step,
                                               .momentum = (float)pt->momentum,
                                               .gain = (float)(GAIN * (1 + pt->momentum)),
                                               .lookahead = (float)LOOKAHEAD,
                                               .measure = measure,
                                               .noise = noise});
  solve->iterations++;
}

/* The step is mostly the slowest mode, so the stiffness that it met is that mode's eigenvalue. */
static void tune_damping(ice_solver_state *pt, const double *before, const double *after) {
  const double eigenvalue =
      fabs(before[ICE_SUM_NEW_STEP] - after[ICE_SUM_OLD_STEP]) / before[ICE_SUM_NEW_STEP_SIZE];
  if (eigenvalue > 0 && isfinite(eigenvalue))
    pt->momentum =
        momentum_for(fmin(SHARE_OF_CRITICAL_DAMPING * sqrt(2 * GAIN * eigenvalue), MOST_DAMPING));
}

static ice_outcome check_convergence(ice_solver_state *pt, const ice_solve *solve,
                                     const double *sums) {
  const double iteration = (double)solve->iterations;
  if (!isfinite(solve->residual)) return ICE_DIVERGED;
  if (solve->residual <= solve->tolerance) return ICE_CONVERGED;
  if (solve->residual < 0.8 * pt->best_residual) {
    pt->best_residual = solve->residual;
    pt->best_iteration = iteration;
  }
  const bool stagnant = iteration > 1.1 * pt->best_iteration + 3 * SWEEPS_BETWEEN_CHECKS;
  if (stagnant && sqrt(sums[ICE_SUM_ABOVE_NOISE]) <= solve->tolerance * solve->scale)
    return solve->residual <= ICE_HIGHEST_FLOOR ? ICE_AT_ROUNDING_FLOOR : ICE_LOST_IN_ROUNDING;
  return solve->iterations < solve->max_iterations ? ICE_ITERATING : ICE_OUT_OF_ITERATIONS;
}

static ice_status advance(ice_solver_state *pt, ice_solve *solve, ice_error *err) {
  /* The first sweep stands alone, since a good guess may need no more. Checks fall on the same
   * sweeps whether or not an interrupt comes between two. */
  const int64_t done = solve->iterations;
  const int64_t count = done ? ice_min(SWEEPS_BETWEEN_CHECKS - (done - 1) % SWEEPS_BETWEEN_CHECKS,
                                       solve->max_iterations - done)
                             : 1;
  double before[ICE_SUMS] = {0}, after[ICE_SUMS] = {0};
  for (int64_t left = count; left > 1; left--) {
    if (left < count && left % SWEEPS_BETWEEN_POLLS == 0 && ice_interrupt_is_due(solve->interrupt))
      return ice_system_finish(solve->system, NULL, err);
    sweep(pt, solve, left == 2);
  }
  if (ice_system_finish(solve->system, before, err)) return err->status;
  sweep(pt, solve, true);
  if (ice_system_finish(solve->system, after, err)) return err->status;

  tune_damping(pt, before, after);
  solve->residual = sqrt(after[ICE_SUM_RESIDUAL]) / solve->scale;
  ice_solve_aim(solve);
  solve->outcome = check_convergence(pt, solve, after);
  solve->watch(solve->watcher);
  return ICE_OK;
}

static int list_state(ice_solver_state *pt, ice_state_item items[ICE_MOST_STATE_ITEMS]) {
  const ice_state_item state[] = {{"next", .vectors = pt->next},
                                  {"step", .short_vectors = pt->step},
                                  {"momentum", .number = &pt->momentum},
                                  {"best_residual", .number = &pt->best_residual},
                                  {"best_iteration", .number = &pt->best_iteration}};
  memcpy(items, state, sizeof state);
  return ICE_COUNT(state);
}

const ice_solver ice_solver_pt = {"pt",   "sweeps", create,     destroy,
                                  resume, advance,  list_state, NULL};
