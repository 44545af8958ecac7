/* A velocity solve, and what a method must offer to carry one out. All calls are collective. */
#ifndef ICE_SOLVER_SOLVER_H
#define ICE_SOLVER_SOLVER_H

#include "base/interrupt.h"
#include "linalg/operator.h"

typedef enum {
  ICE_ITERATING,
  ICE_CONVERGED,
  ICE_AT_ROUNDING_FLOOR, /* above the tolerance, but as near as doubles can get */
  ICE_OUT_OF_ITERATIONS,
  ICE_STALLED,
  ICE_TOO_SOFT, /* stalled, where no small residual could vouch for the velocity */
  ICE_DIVERGED,
  ICE_LOST_IN_ROUNDING, /* as near as doubles can get, and that is far from a balance */
  ICE_UNBALANCED,       /* the bed is too weak for any velocity to give one */
} ice_outcome;

/* The largest residual that rounding can excuse. Ice that runs away meets a floor too, since
 * rounding errors grow with its speed. */
#define ICE_HIGHEST_FLOOR 1e-4

typedef struct {
  ice_system *system;
  void (*watch)(void *watcher); /* is told of each new residual */
  void *watcher;
  ice_interrupt interrupt; /* cuts a stretch short */
  double scale;            /* what residuals are relative to [N] */
  double tolerance;
  /* Unless this is 0, the solve is rough: it need only remove most of the error of its guess, and
   * may then end with a residual of up to this. */
  double loosest;
  bool has_aim;              /* see ice_solve_aim() */
  bool has_repeatable_guess; /* whether a restart would have the first guess, for recall() */
  int64_t max_iterations;

  ice_vec2 *velocity; /* the back end's; a method may swap it for another array of the same size */
  double residual;    /* of that velocity, relative to the scale */
  ice_outcome outcome;
  int64_t iterations, linear_iterations;
} ice_solve;

/* For a method that has found a residual. The first of a rough solve raises its tolerance. */
static inline void ice_solve_aim(ice_solve *solve) {
  const double reduction = 0.003; /* what is left may be smooth, and stand for a large error */
  if (!solve->has_aim)
    solve->tolerance = fmax(solve->tolerance, fmin(reduction * solve->residual, solve->loosest));
  solve->has_aim = true;
}

/* A piece of a method's state: a number, or an array of the back end over vertices or elements. */
typedef struct {
  const char *name;
  double *number;
  ice_vec2 *vectors;
  ice_vec2f *short_vectors;
  double *scalars;
  float *of_elements; /* elements that are the same face have the same value */
  bool is_optional;   /* a number that is left alone if a checkpoint lacks it */
} ice_state_item;

enum { ICE_MOST_STATE_ITEMS = 96 };

typedef struct ice_solver_state ice_solver_state; /* private to its method */

typedef struct {
  const char *name;
  const char *iterations_are; /* for messages */

  /* Starts from the solve's velocity. A failure surfaces at the next ice_system_finish(). */
  ice_solver_state *(*create)(ice_solve *solve);
  void (*destroy)(ice_solver_state *state, ice_solve *solve);

  /* Begins another solve, of equations that have changed a little, from the solve's velocity. With
   * `afresh`, what it does cannot depend on the solves before. */
  void (*resume)(ice_solver_state *state, ice_solve *solve, bool afresh);

  /* Does a short stretch of work, and updates the solve. */
  ice_status (*advance)(ice_solver_state *state, ice_solve *solve, ice_error *err);

  /* Lists what, with the solve's velocity and counts, fixes all that later calls will do. */
  int (*list_state)(ice_solver_state *state, ice_state_item items[ICE_MOST_STATE_ITEMS]);

  /* Optional. Before those items are restored, this makes again what the method keeps from its
   * first guess, and is too large to store. */
  void (*recall)(ice_solver_state *state, ice_solve *solve, const ice_vec2 *guess, ice_error *err);
} ice_solver;

extern const ice_solver ice_solver_pt, ice_solver_multilevel;

#endif
