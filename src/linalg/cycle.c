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

void ice_cycle_open(ice_hierarchy *hierarchy) {
  if (hierarchy->finest.b) return;
  open_level(hierarchy->system, &hierarchy->finest, NULL);
  hierarchy->cg.residual = (ice_vec2f *)hierarchy->finest.b;
  hierarchy->cg.direction = ice_system_allocate(hierarchy->system, sizeof(ice_vec2f));
  hierarchy->cg.correction = ice_system_allocate(hierarchy->system, sizeof(ice_vec2));
}

void ice_cycle_close(ice_hierarchy *hierarchy) {
  if (hierarchy->system->recorded == hierarchy) hierarchy->system->recorded = NULL;
  ice_system_release(hierarchy->system, hierarchy->cg.direction);
  ice_system_release(hierarchy->system, hierarchy->cg.correction);
  hierarchy->cg.direction = NULL;
  hierarchy->cg.correction = NULL;
  for (ice_level *level = &hierarchy->finest; level; level = level->coarser) {
    ice_system_release(hierarchy->system, level->b);
    ice_system_release(hierarchy->system, level->x);
    ice_system_release(hierarchy->system, level->spare);
    level->b = level->x = level->spare = NULL;
  }
}

static void flush(const ice_system *system, ice_small_passes *waiting) {
  system->backend->algebra->small_passes(system->queue, waiting);
  waiting->count = 0;
}

/* Runs a pass, or unless that is NULL, adds it to those that are waiting. */
static void run(ice_system *system, ice_small_passes *waiting, const ice_matrix *matrix, float *x,
                ice_pass pass) {
  pass.matrix = matrix->rows;
  pass.x = x;
  if (waiting) {
    if (waiting->count == ICE_MOST_SMALL_PASSES) flush(system, waiting);
    waiting->pass[waiting->count++] = pass;
  } else if (pass.dense) {
    ICE_EACH(system, apply_dense, &pass, 3 * pass.matrix.n_rows);
  } else if (pass.is_from_zero) {
    ICE_EACH(system, pass_from_zero, &pass, pass.matrix.n_rows);
  } else {
    ice_matrix_pass(matrix, system, x, pass);
  }
}

/* One step of the Chebyshev smoother, as a block Jacobi step weighted by one root of the
 * polynomial. It damps the upper part of the spectrum, which coarser levels cannot see. */
static void smooth(ice_system *system, ice_small_passes *waiting, ice_level *level, int step,
                   bool from_zero) {
  const double lowest = 0.11; /* as a share of lambda_max */
  const double root =
      0.5 * (1 + lowest + (1 - lowest) * cos(M_PI * (step + 0.5) / SMOOTHING_STEPS));
  const ice_pass pass = {.b = level->b,
                         .base = from_zero ? NULL : level->x,
                         .inverse = level->inverse,
                         .gain = (float)(1 / (root * level->lambda_max)),
                         .out = level->spare,
                         .is_from_zero = from_zero};
  run(system, waiting, &level->a, level->x, pass);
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

/* Improves the level's x. A tiny level lies on one rank, with all that are coarser. */
static void cycle(ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level,
                  bool from_zero) {
  ice_system *system = hierarchy->system;
  if (!waiting && system->backend->algebra->small_passes && level != &hierarchy->finest &&
      level->first[system->comm->size] <= ICE_MOST_TINY_ROWS) {
    ice_small_passes list = {.count = 0};
    cycle(hierarchy, &list, level, from_zero);
    flush(system, &list);
    return;
  }
  if (level->dense) {
    run(system, waiting, &level->a, NULL,
        (ice_pass){.b = level->b, .out = level->x, .dense = level->dense});
    return;
  }

  for (int step = 0; step < SMOOTHING_STEPS; step++)
    smooth(system, waiting, level, step, from_zero && step == 0);
  ice_level *coarser = level->coarser;
  if (coarser) {
    run(system, waiting, &level->a, level->x,
        (ice_pass){.b = level->b, .gain = 1, .out = level->spare});
    run(system, waiting, &level->r, level->spare, (ice_pass){.gain = -1, .out = coarser->b});
    cycle(hierarchy, waiting, coarser, true);
    if (is_w_cycle(hierarchy, level)) cycle(hierarchy, waiting, coarser, false);
    run(system, waiting, &level->p, coarser->x,
        (ice_pass){.base = level->x, .gain = -1, .out = level->x});
  }
  for (int step = SMOOTHING_STEPS - 1; step >= 0; step--)
    smooth(system, waiting, level, step, false);
}

/* A cycle smooths an even number of times, so each finds its vectors where the last did. */
ice_vec2f *ice_cycle(ice_hierarchy *hierarchy) {
  cycle(hierarchy, NULL, &hierarchy->finest, true);
  return (ice_vec2f *)hierarchy->finest.x;
}
