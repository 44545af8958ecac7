/* Inexact Newton with a line search. Its linear systems are solved by CG, preconditioned by
 * algebraic multigrid. docs/solvers.md explains it. */
#include "backend/tiled.h"
#include "base/memory.h"
#include "linalg/cg.h"
#include "solver/solver.h"

#include <float.h>

/* A checkpoint between two batches needs none of the hierarchy, as only what recall() can make
 * again outlives a batch. */
enum { STEPS_PER_BATCH = 6 };

enum { MOST_STEPS_WITHOUT_GAIN = 20, MOST_TRIALS = 12 };

/* Beyond these, a fresh Jacobian does more good than more CG iterations. */
enum { MOST_WITH_NEW_LEVELS = 60, MOST_WITH_OLD_LEVELS = 10 };
enum { MOST_FOR_SOFT_MOTION = 600 };               /* which CG finds only late in a long search */
static const double SLOWEST_WITH_OLD_LEVELS = 0.6; /* convergence factor of one iteration */

/* The forcing terms: what a linear solve may leave of the residual. The tight one follows a step
 * that the Jacobian predicted well, much as in Eisenstat-Walker. */
static const double LOOSE_RTOL = 0.2, HARD_RTOL = 0.03, TIGHT_RTOL = 0.01;

/* Softness is how far a step moves the velocity for the residual that it removes, both relative.
 * Ice streams have about 1, and wide shelves some tens. The swing of a free tongue can have
 * millions, but may show as little as a shelf until the residual is small. */
static const double SOFT = 10, VERY_SOFT = 300;

/* In a rough solve, CG ends at an iteration that gains under this share of the energy. */
static const double LEAST_GAIN = 0.05;

struct ice_solver_state {
  ice_hierarchy hierarchy;
  ice_vec2 *before; /* the velocity before the last step */
  ice_vec2 *force;  /* the residual of the solve's velocity [N] */
  float *duals[ICE_DUALS];
  double above_noise; /* see ICE_SUM_ABOVE_NOISE; relative to the scale */
  double last_move;   /* relative to the velocity */
  double steps, best_residual, best_step;
  double softness;            /* the most that this solve has met */
  double aggregates_of_guess; /* 1 while they are those that recall() would make */
  double
      misfit; /* of the last line search: the size of the logarithm of its length in Newton steps */
  double fresh_iterations, wasted; /* of CG: with new coarse matrices, and beyond that since */
  bool is_near_enough;             /* for a rough solve */
  bool is_unsettled;               /* see assess_softness() */
  bool has_aggregates;             /* whether those of the hierarchy may be kept in this batch */
  bool is_as_predicted;            /* whether the last step gained what its Jacobian predicted */
  bool reuses_coarse;              /* while the Jacobian changes little */
};

static ice_solver_state *create(ice_solve *solve) {
  const ice_system *system = solve->system;
  ice_solver_state *newton = ice_alloc(1, sizeof *newton);
  newton->before =
      ice_system_upload(system, solve->velocity, system->domain->n_nodes, sizeof(ice_vec2));
  newton->force = ice_system_allocate(system, sizeof *newton->force);
  for (int i = 0; i < ice_dual_count(ice_laws_of(&system->sheet->glacier)); i++)
    newton->duals[i] = ice_system_array(system, system->n_elements, sizeof(float));
  newton->best_residual = DBL_MAX;
  return newton;
}

static void destroy(ice_solver_state *newton, ice_solve *solve) {
  ice_hierarchy_free(&newton->hierarchy);
  ice_system_release(solve->system, newton->before);
  ice_system_release(solve->system, newton->force);
  for (int i = 0; i < ICE_DUALS; i++) ice_system_release(solve->system, newton->duals[i]);
  free(newton);
}

/* A step of no length turns the duals into the directions of the guess, whatever they were, but for
 * rounding. Sweeps leave the force alone in tiles that have lost their ice. */
static void resume(ice_solver_state *newton, ice_solve *solve, bool afresh) {
  const ice_system *system = solve->system;
  const ice_local n_nodes = system->domain->n_nodes;
  ice_system_copy(system, newton->before, solve->velocity, n_nodes * sizeof(ice_vec2));
  newton->force = ice_system_cleared(system, newton->force, n_nodes, sizeof *newton->force);
  for (int i = 0; i < ICE_DUALS && afresh && newton->duals[i]; i++)
    newton->duals[i] =
        ice_system_cleared(system, newton->duals[i], system->n_elements, sizeof(float));
  newton->steps = newton->best_step = 1;
  newton->best_residual = DBL_MAX;
  newton->has_aggregates &= !afresh;
  newton->aggregates_of_guess = newton->softness = 0;
  newton->is_near_enough = false;
  newton->is_as_predicted = false;
}

_Static_assert((int)ICE_SUM_SLOPE == (int)ICE_SWEEP_SUMS, "the slope follows the sums of a sweep");

/* Sets the force and the residuals to those of a velocity. Returns the slope along a line, if there
 * is one. */
static double evaluate_residual(ice_solver_state *newton, ice_solve *solve,
                                const ice_vec2 *velocity, const ice_line *line, ice_error *err) {
  ice_system *system = solve->system;
  ice_system_sweep(system, &(ice_sweep){.velocity = velocity,
                                        .measure = true,
                                        .noise = 4 * DBL_EPSILON,
                                        .residual = newton->force});
  if (line) ICE_TALLY(system, force_along_line, line, system->domain->n_owned);
  double sums[ICE_SUMS];
  if (ice_system_finish(system, sums, err)) return NAN;
  solve->residual = sqrt(sums[ICE_SUM_RESIDUAL]) / solve->scale;
  newton->above_noise = sqrt(sums[ICE_SUM_ABOVE_NOISE]) / solve->scale;
  newton->last_move =
      line ? fabs(line->length) * sqrt(sums[ICE_SUM_CORRECTION] / sums[ICE_SUM_VELOCITY]) : 0;
  return sums[ICE_SUM_SLOPE];
}

/* One that must go far to reach even its loosest residual is solved as any other. */
static bool is_rough(const ice_solve *solve) { return solve->loosest > solve->tolerance; }

/* The velocity minimises a convex energy, so its downhill slope along a line only ever falls. This
 * looks for a place where the slope is under half of that at the start, or in a rough solve, which
 * may take no other step, a fifth, in either direction (the strong Wolfe curvature condition), and
 * moves the solve there. `unit` is the length of Newton's own step. Returns false if the energy
 * has no slope along the correction. */
static bool line_search(ice_solver_state *newton, ice_solve *solve, ice_cg_result linear,
                        double unit, ice_error *err) {
  ice_system *system = solve->system;
  const bool measures_slope = linear.was_careful || !(linear.slope > 0);
  if (measures_slope) /* CG has overwritten the force */
    newton->force =
        ice_system_cleared(system, newton->force, system->domain->n_nodes, sizeof *newton->force);
  ice_line line = {
      solve->velocity,           linear.correction,        newton->force, newton->before, unit,
      system->sheet->constraint, system->sheet->directions};
  if (measures_slope) linear.slope = evaluate_residual(newton, solve, solve->velocity, &line, err);
  if (!(fabs(linear.slope) > 0)) return false;
  /* Rounding can give the Jacobian of nearly rigid ice a negative curvature, and CG then goes
   * uphill. */
  line.length = unit = copysign(unit, linear.slope);

  struct {
    double length, slope; /* the slope is relative to that at the start */
  } near = {0, 1}, far = {INFINITY, -INFINITY};
  for (int trial = 1;; trial++) {
    ICE_EACH(system, move_along_line, &line, system->domain->n_owned);
    ice_halo_update(system, &system->halo, line.to, sizeof *line.to);
    const double slope = evaluate_residual(newton, solve, line.to, &line, err) / linear.slope;
    if (err->status) return false;
    newton->misfit = fabs(log(line.length / unit));
    if (fabs(slope) < (is_rough(solve) ? 0.2 : 0.5) || newton->above_noise <= solve->tolerance ||
        trial == MOST_TRIALS)
      break;
    if (slope > 0)
      near.length = line.length, near.slope = slope;
    else
      far.length = line.length, far.slope = isnan(slope) ? -INFINITY : slope;
    if (isinf(far.length))
      line.length *= fmin(4, 1 / fmax(1 - slope, 0.1));
    else
      line.length = near.length + (far.length - near.length) *
                                      fmin(fmax(near.slope / (near.slope - far.slope), 0.1), 0.9);
  }
  newton->before = solve->velocity;
  solve->velocity = line.to;
  return true;
}

/* The residual hardly sees a soft motion, of which slow CG is a sign too. So once there is one, the
 * solve ends only after a probe: a step from within the tolerance, which is solved well and yet
 * moves little. */
static void assess_softness(ice_solver_state *newton, const ice_solve *solve,
                            double residual_before, ice_cg_result linear) {
  if (linear.was_careful) newton->softness = fmax(newton->softness, SOFT);
  if (residual_before < 0.01)
    newton->softness = fmax(newton->softness, newton->last_move / residual_before);
  const bool was_probe =
      residual_before <= solve->tolerance && (linear.reduction < 0.1 || newton->above_noise == 0);
  newton->is_unsettled =
      newton->softness >= SOFT && !(was_probe && newton->last_move <= 1e3 * solve->tolerance);
}

/* A step that gained all that its linear solve promised could have gained more. The coarse matrices
 * are reused while Newton and CG both converge quickly. */
static void assess_step(ice_solver_state *newton, const ice_solve *solve, double residual_before,
                        ice_cg_result linear) {
  const double reduction = solve->residual / residual_before;
  newton->is_as_predicted = reduction < 1.3 * linear.reduction;
  newton->reuses_coarse = (reduction < 0.3 || newton->is_as_predicted) && solve->residual < 0.01 &&
                          linear.reduction < pow(SLOWEST_WITH_OLD_LEVELS, linear.iterations);
}

/* A rough solve needs no more once a step has found the least energy of the Jacobian, and that was
 * nearly the least along its line. The residual tells little of that: it is largest at a few
 * vertices that hardly strain, and smallest for the smooth errors that move most ice. The coarse
 * matrices are kept until the iterations that they have cost would have paid for new ones. */
static void assess_rough_step(ice_solver_state *newton, const ice_solve *solve,
                              ice_cg_result linear) {
  const double cost_of_levels = 3, ageing = 0.2; /* in iterations */
  newton->wasted += fmax(linear.iterations - newton->fresh_iterations, ageing);
  newton->reuses_coarse = newton->wasted < cost_of_levels;
  newton->is_near_enough = (linear.has_settled || linear.reduction < TIGHT_RTOL) &&
                           newton->misfit < log(2) && solve->residual <= solve->loosest;
}

static bool has_slow_cg(const ice_solve *solve) {
  return solve->linear_iterations > 8 * solve->iterations;
}

/* Stretched triangles and barely held ice need sturdier linear solves. They show in many steps, and
 * sooner in many linear iterations. A checkpoint has all these counts. */
static bool is_proving_hard(const ice_solver_state *newton, const ice_solve *solve) {
  return newton->steps >= (has_slow_cg(solve) ? 2 : 3) * STEPS_PER_BATCH;
}

static void assemble(ice_solver_state *newton, const ice_vec2 *velocity, const ice_vec2 *before) {
  ice_jacobian job = {.velocity = velocity, .before = before, .is_first = newton->steps == 0};
  memcpy(job.duals, newton->duals, sizeof job.duals);
  ice_hierarchy_assemble(&newton->hierarchy, job);
}

static void recall(ice_solver_state *newton, ice_solve *solve, const ice_vec2 *guess,
                   ice_error *err) {
  if (ice_hierarchy_create(&newton->hierarchy, solve->system, err)) return;
  assemble(newton, guess, guess);
  ice_hierarchy_coarsen(&newton->hierarchy, true, err);
}

/* Whether a step aggregates anew. Only the aggregates of the first guess outlive a batch, and only
 * while they serve well. */
static bool renews_aggregates(ice_solver_state *newton, const ice_solve *solve) {
  if (newton->has_aggregates) return false;
  if (newton->aggregates_of_guess && !has_slow_cg(solve) && !is_proving_hard(newton, solve))
    return false;
  newton->aggregates_of_guess = newton->steps == 0 && solve->has_repeatable_guess;
  return true;
}

/* The last step need go no further than the tolerance. */
static ice_cg_limits limits_of_step(const ice_solver_state *newton, const ice_solve *solve,
                                    bool rebuilds) {
  const double residual = solve->residual;
  const bool is_hard = is_proving_hard(newton, solve), is_probe = residual <= solve->tolerance;
  const bool is_tight =
      is_probe || (newton->is_as_predicted && newton->has_aggregates && residual < 0.01);
  const double usual = is_tight ? TIGHT_RTOL : is_hard ? HARD_RTOL : LOOSE_RTOL;
  const double enough = is_hard || is_probe ? 0 : 0.5 * solve->tolerance / residual;
  const int most = !rebuilds                                  ? MOST_WITH_OLD_LEVELS
                   : is_probe || newton->softness > VERY_SOFT ? MOST_FOR_SOFT_MOTION
                                                              : MOST_WITH_NEW_LEVELS;
  if (is_rough(solve)) return (ice_cg_limits){TIGHT_RTOL / 2, LEAST_GAIN, most, is_hard};
  return (ice_cg_limits){fmin(fmax(usual, enough), 0.5), 0, most, is_hard};
}

static bool take_step(ice_solver_state *newton, ice_solve *solve, ice_error *err) {
  assemble(newton, solve->velocity, newton->before);
  const double residual = solve->residual, norm = residual * solve->scale;
  const bool reaggregate = renews_aggregates(newton, solve);
  newton->hierarchy.has_narrow_aggregates = is_proving_hard(newton, solve);
  const bool rebuilds = !newton->has_aggregates || !newton->reuses_coarse || residual > 0.1 ||
                        residual <= solve->tolerance;
  if (rebuilds && ice_hierarchy_coarsen(&newton->hierarchy, reaggregate, err)) return false;

  const ice_cg_limits limits = limits_of_step(newton, solve, rebuilds);
  const ice_cg_result linear =
      ice_cg_solve(&newton->hierarchy, newton->force, norm, limits, solve->interrupt, err);
  solve->linear_iterations += linear.iterations;
  const bool moved =
      !err->status && line_search(newton, solve, linear, norm / ICE_COUPLING_UNIT, err);
  if (rebuilds) newton->fresh_iterations = linear.iterations, newton->wasted = 0;
  if (is_rough(solve)) {
    assess_rough_step(newton, solve, linear);
  } else {
    assess_step(newton, solve, residual, linear);
    assess_softness(newton, solve, residual, linear);
  }
  newton->is_near_enough &= moved;
  solve->iterations++;
  newton->steps++;
  newton->has_aggregates = moved; /* if the line search failed, old aggregates may be to blame */
  if (!moved) newton->aggregates_of_guess = 0;
  return moved || !reaggregate;
}

static ice_outcome check_convergence(ice_solver_state *newton, const ice_solve *solve, bool moved) {
  if (!isfinite(solve->residual)) return ICE_DIVERGED;
  const bool is_met = solve->residual <= solve->tolerance;
  if ((is_met && !newton->is_unsettled) || newton->is_near_enough) return ICE_CONVERGED;
  if (solve->residual < 0.7 * newton->best_residual) {
    newton->best_residual = solve->residual;
    newton->best_step = newton->steps;
  }
  const double steps_without_gain = newton->steps - newton->best_step;
  const bool is_noise = newton->above_noise <= solve->tolerance;
  const bool may_go_on = moved && steps_without_gain < MOST_STEPS_WITHOUT_GAIN;
  if (is_met && !may_go_on)
    return newton->last_move <= ICE_HIGHEST_FLOOR ? ICE_CONVERGED : ICE_TOO_SOFT;
  if (!is_met && steps_without_gain > 0 && is_noise && solve->residual <= ICE_HIGHEST_FLOOR)
    return ICE_AT_ROUNDING_FLOOR;
  if (solve->iterations >= solve->max_iterations) return ICE_OUT_OF_ITERATIONS;
  if (may_go_on) return ICE_ITERATING;
  if (is_noise) return ICE_LOST_IN_ROUNDING;
  return newton->softness > VERY_SOFT ? ICE_TOO_SOFT : ICE_STALLED;
}

static ice_status advance(ice_solver_state *newton, ice_solve *solve, ice_error *err) {
  evaluate_residual(newton, solve, solve->velocity, NULL, err);
  if (err->status) return err->status;
  ice_solve_aim(solve);
  newton->is_unsettled = newton->softness >= SOFT;
  solve->outcome = check_convergence(newton, solve, true);
  solve->watch(solve->watcher);
  if (solve->outcome != ICE_ITERATING) return ICE_OK;
  if (!newton->hierarchy.system && ice_hierarchy_create(&newton->hierarchy, solve->system, err))
    return err->status;
  for (int step = 0; step < STEPS_PER_BATCH && solve->outcome == ICE_ITERATING; step++) {
    const bool moved = take_step(newton, solve, err);
    if (err->status) return err->status;
    solve->outcome = check_convergence(newton, solve, moved);
    solve->watch(solve->watcher);
    if (ice_interrupt_is_due(solve->interrupt)) break;
  }
  if (solve->outcome == ICE_ITERATING) newton->has_aggregates = false;
  return ICE_OK;
}

static int list_state(ice_solver_state *newton, ice_state_item items[ICE_MOST_STATE_ITEMS]) {
  const ice_state_item state[] = {
      {"before", .vectors = newton->before},
      {"steps", .number = &newton->steps},
      {"best_residual", .number = &newton->best_residual},
      {"best_step", .number = &newton->best_step},
      {"softness", .number = &newton->softness, .is_optional = true},
      {"aggregates_of_guess", .number = &newton->aggregates_of_guess, .is_optional = true}};
  memcpy(items, state, sizeof state);
  static const char *const names[ICE_DUALS] = {"stress_xx", "stress_yy", "stress_xy",
                                               "drag_0_x",  "drag_0_y",  "drag_1_x",
                                               "drag_1_y",  "drag_2_x",  "drag_2_y"};
  int count = ICE_COUNT(state);
  for (int i = 0; i < ICE_DUALS && newton->duals[i]; i++)
    items[count++] = (ice_state_item){names[i], .of_elements = newton->duals[i]};
  return count;
}

const ice_solver ice_solver_multilevel = {"multilevel", "Newton steps", create,     destroy,
                                          resume,       advance,        list_state, recall};
