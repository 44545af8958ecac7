/* The V-cycle of linalg/hierarchy.h, with a W-cycle at one level. */
#include "linalg/hierarchy.h"

enum { SMOOTHING_STEPS = 2 }; /* before the coarser level, and again after it */

static void open_level(const ice_system *system, ice_level *level, const ice_level *finer) {
  const size_t size = ice_motion_bytes(ice_height(level->a.rows.kind));
  const int64_t length =
      ice_max(ice_max(ice_halo_length(&level->a.columns), ice_halo_length(&level->r.columns)),
              finer ? ice_halo_length(&finer->p.columns) : 0);
  level->b = ice_system_array(system, level->a.rows.n_rows, size);
  level->x = ice_system_array(system, length, size);
  level->spare = ice_system_array(system, length, size);
  if (level->coarser) open_level(system, level->coarser, level);
}

ice_vec2f *ice_cycle_open(ice_hierarchy *hierarchy) {
  if (!hierarchy->finest.b) open_level(hierarchy->system, &hierarchy->finest, NULL);
  return (ice_vec2f *)hierarchy->finest.b;
}

void ice_cycle_close(ice_hierarchy *hierarchy) {
  hierarchy->is_recorded = false;
  for (ice_level *level = &hierarchy->finest; level; level = level->coarser) {
    ice_system_release(hierarchy->system, level->b);
    ice_system_release(hierarchy->system, level->x);
    ice_system_release(hierarchy->system, level->spare);
    level->b = level->x = level->spare = NULL;
  }
}

/* One step of the Chebyshev smoother, as a block Jacobi step weighted by one root of the
 * polynomial. It damps the upper part of the spectrum, which coarser levels cannot see. */
static void smooth(ice_system *system, ice_level *level, int step, bool from_zero) {
  const double lowest = 0.11; /* as a share of lambda_max */
  const double root =
      0.5 * (1 + lowest + (1 - lowest) * cos(M_PI * (step + 0.5) / SMOOTHING_STEPS));
  ice_pass pass = {.matrix = level->a.rows,
                   .b = level->b,
                   .base = from_zero ? NULL : level->x,
                   .inverse = level->inverse,
                   .gain = (float)(1 / (root * level->lambda_max)),
                   .out = level->spare};
  if (from_zero)
    ICE_EACH(system, pass_from_zero, &pass, pass.matrix.n_rows);
  else
    ice_matrix_pass(&level->a, system, level->x, pass);
  level->spare = level->x;
  level->x = pass.out;
}

/* With pure V-cycles, iterations grow with the number of levels. A second visit to one level makes
 * up for that. It goes to the first level that is cheap beside the
 * finest, unless that is so small that its time goes in launching kernels and in messages. */
static bool is_w_cycle(const ice_hierarchy *hierarchy, const ice_level *level) {
  enum { FEWEST_NODES = 4096, TIMES_SMALLER = 32 };
  const int ranks = hierarchy->system->comm->size;
  const ice_global cheap = hierarchy->finest.first[ranks] / TIMES_SMALLER;
  const ice_global coarser = level->coarser->first[ranks];
  return level->first[ranks] > cheap && coarser <= cheap && coarser > FEWEST_NODES;
}

/* Improves the level's x. */
static void cycle(ice_hierarchy *hierarchy, ice_level *level, bool from_zero) {
  ice_system *system = hierarchy->system;
  if (level->dense) {
    const ice_dense_solve job = {level->dense, 3 * level->a.rows.n_rows, level->b, level->x};
    ICE_EACH(system, apply_dense, &job, job.size);
    return;
  }

  for (int step = 0; step < SMOOTHING_STEPS; step++)
    smooth(system, level, step, from_zero && step == 0);
  ice_level *coarser = level->coarser;
  if (coarser) {
    ice_matrix_pass(&level->a, system, level->x,
                    (ice_pass){.b = level->b, .gain = 1, .out = level->spare});
    ice_matrix_pass(&level->r, system, level->spare, (ice_pass){.gain = -1, .out = coarser->b});
    cycle(hierarchy, coarser, true);
    if (is_w_cycle(hierarchy, level)) cycle(hierarchy, coarser, false);
    ice_matrix_pass(&level->p, system, coarser->x,
                    (ice_pass){.base = level->x, .gain = -1, .out = level->x});
  }
  for (int step = SMOOTHING_STEPS - 1; step >= 0; step--) smooth(system, level, step, false);
}

/* A cycle smooths an even number of times, so each finds its vectors where the last did. One that
 * talks to other ranks cannot be recorded as a graph. */
ice_vec2f *ice_cycle(ice_hierarchy *hierarchy) {
  ice_system *system = hierarchy->system;
  const ice_backend *backend = system->backend;
  if (!backend->replay || system->comm->size > 1) {
    cycle(hierarchy, &hierarchy->finest, true);
    return (ice_vec2f *)hierarchy->finest.x;
  }

  if (!hierarchy->is_recorded) {
    backend->begin_recording(system->queue);
    cycle(hierarchy, &hierarchy->finest, true);
    backend->end_recording(system->queue);
    hierarchy->is_recorded = true;
  }
  backend->replay(system->queue);
  return (ice_vec2f *)hierarchy->finest.x;
}
