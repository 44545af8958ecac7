/* The V-cycle of linalg/hierarchy.h, with W-cycles at the levels that are cheap. */
#include "linalg/hierarchy.h"

enum { SMOOTHING_STEPS = 2 }; /* before the coarser level, and again after it */

/* A vector of a level has room for the ghosts of every matrix that reads it. */
static int64_t vector_length(const ice_level *level, const ice_level *finer) {
  return ice_max(ice_max(ice_halo_length(&level->a.columns), ice_halo_length(&level->r.columns)),
                 finer ? ice_halo_length(&finer->p.columns) : 0);
}

static void open_coarser(const ice_system *system, const ice_level *finer) {
  ice_level *level = finer->coarser;
  if (!level || level->b) return;
  level->b = ice_system_array(system, level->a.rows.n_rows, sizeof(ice_motion));
  level->x = ice_system_array(system, vector_length(level, finer), sizeof(ice_motion));
  level->spare = ice_system_array(system, vector_length(level, finer), sizeof(ice_motion));
  open_coarser(system, level);
}

void ice_cycle_open(ice_hierarchy *hierarchy) {
  if (hierarchy->is_open) return;
  ice_level *finest = &hierarchy->finest;
  ice_patching *patching = &hierarchy->patching;
  ice_cg *cg = &hierarchy->cg;
  const size_t rows = (size_t)finest->a.rows.n_rows, block = ice_block_bytes(ICE_FINE);
  const size_t vector = vector_length(finest, NULL) * sizeof(ice_vec2f);
  const struct {
    void *array; /* the address of its pointer */
    size_t bytes;
  } parts[] = {{&finest->b, vector},
               {&finest->x, vector},
               {&finest->spare, vector},
               {&hierarchy->change, vector},
               {&cg->a_direction, vector},
               {&cg->correction, rows * sizeof *cg->correction},
               {&patching->inverse, rows * block},
               {&patching->crossings.value, patching->crossings.n_entries * block}};
  enum { ALIGNMENT = 256 };
  size_t start[ICE_COUNT(parts) + 1] = {0};
  for (int i = 0; i < ICE_COUNT(parts); i++)
    start[i + 1] = start[i] + (parts[i].bytes / ALIGNMENT + 1) * ALIGNMENT;
  char *workspace = ice_hierarchy_workspace(hierarchy, start[ICE_COUNT(parts)]);
  for (int i = 0; i < ICE_COUNT(parts); i++) {
    char *part = workspace ? workspace + start[i] : NULL;
    memcpy(parts[i].array, &part, sizeof part);
  }
  cg->residual = (ice_vec2f *)finest->b;
  cg->x = (ice_vec2f *)finest->x;
  cg->change = (ice_vec2f *)hierarchy->change;
  cg->left_over = (ice_vec2f *)finest->spare;
  ice_patches_weigh(patching, hierarchy->system);
  open_coarser(hierarchy->system, finest);
  hierarchy->is_open = true;
}

static void flush(const ice_system *system, ice_small_passes *waiting) {
  system->backend->algebra->small_passes(system->queue, waiting);
  waiting->count = 0;
}

/* What a smoothing step knows of x. */
typedef enum { X_IS_ZERO, X_LACKS_GHOSTS, X_HAS_GHOSTS } x_state;

/* Runs a pass, or unless that is NULL, adds it to those that are waiting. */
static void run(ice_system *system, ice_small_passes *waiting, const ice_matrix *matrix, float *x,
                x_state state, ice_pass pass) {
  pass.matrix = matrix->rows;
  pass.x = x;
  pass.is_from_zero = state == X_IS_ZERO;
  if (waiting) {
    if (waiting->count == ICE_MOST_SMALL_PASSES) flush(system, waiting);
    waiting->pass[waiting->count++] = pass;
  } else if (pass.dense) {
    ICE_EACH(system, apply_dense, &pass, 3 * pass.matrix.n_rows);
  } else if (state == X_IS_ZERO) {
    ICE_EACH(system, pass_from_zero, &pass, pass.matrix.n_rows);
  } else if (state == X_HAS_GHOSTS) {
    ice_matrix_pass_alone(matrix, system, pass);
  } else {
    ice_matrix_pass(matrix, system, x, pass);
  }
}

/* One step of a coarse level's Chebyshev smoother, as a block Jacobi step weighted by one root of
 * the polynomial. It damps the upper part of the spectrum, which coarser levels cannot see. */
static void smooth(const ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level,
                   int step, x_state state) {
  const double lowest = 0.11; /* as a share of lambda_max */
  const double root =
      0.5 * (1 + lowest + (1 - lowest) * cos(M_PI * (step + 0.5) / SMOOTHING_STEPS));
  const ice_pass pass = {.b = level->b,
                         .base = state == X_IS_ZERO ? NULL : level->x,
                         .inverse = level->inverse,
                         .gain = (float)(hierarchy->damping / (root * level->lambda_max)),
                         .out = level->spare};
  run(hierarchy->system, waiting, &level->a, level->x, state, pass);
  level->spare = level->x;
  level->x = pass.out;
}

/* With pure V-cycles, iterations grow with the number of levels. Second visits make up for that.
 * They go to levels that are cheap beside the finest, and beside the next finer, unless those are
 * so small that their time goes in launching kernels or starting loops. */
static bool is_w_cycle(const ice_hierarchy *hierarchy, const ice_level *level) {
  const ice_system *system = hierarchy->system;
  const int ranks = system->comm->size;
  const ice_global coarser = level->coarser->first[ranks];
  return 32 * coarser <= hierarchy->finest.first[ranks] && 4 * coarser <= level->first[ranks] &&
         coarser > (system->backend->is_gpu ? 4096 : 256);
}

static void cycle(ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level,
                  x_state state);

static void visit_coarser(ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level) {
  cycle(hierarchy, waiting, level->coarser, X_IS_ZERO);
  if (is_w_cycle(hierarchy, level)) cycle(hierarchy, waiting, level->coarser, X_LACKS_GHOSTS);
}

/* The last level that several ranks share, or the finest. */
static ice_level *last_shared(ice_hierarchy *hierarchy) {
  const int ranks = hierarchy->system->comm->size;
  ice_level *level = &hierarchy->finest;
  while (level->coarser && level->coarser->first[1] < level->coarser->first[ranks])
    level = level->coarser;
  return level;
}

static void visit_gathered(ice_hierarchy *hierarchy) {
  visit_coarser(hierarchy, NULL, last_shared(hierarchy));
}

/* Corrects x for the residual in `spare`. Its ghosts are corrected too, by the ghost rows of P,
 * which spares an exchange. */
static void correct(ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level) {
  ice_system *system = hierarchy->system;
  ice_level *coarser = level->coarser;
  run(system, waiting, &level->r, level->spare, X_LACKS_GHOSTS,
      (ice_pass){.gain = -1, .out = coarser->b});
  if (system->comm->size == 1 || level != last_shared(hierarchy))
    visit_coarser(hierarchy, waiting, level);
  else if (system->comm->rank == 0)
    ice_hierarchy_replay(hierarchy, visit_gathered);
  ice_matrix p = level->p;
  p.rows.n_rows += p.n_ghost_rows;
  run(system, waiting, &p, coarser->x, X_LACKS_GHOSTS,
      (ice_pass){.base = level->x, .gain = -1, .out = level->x});
}

/* Improves the x of a coarse level. It smooths an even number of times, so each cycle finds its
 * vectors where the last did. A tiny level lies on one rank, with all that are coarser. */
static void cycle(ice_hierarchy *hierarchy, ice_small_passes *waiting, ice_level *level,
                  x_state state) {
  ice_system *system = hierarchy->system;
  if (!waiting && system->backend->algebra->small_passes &&
      level->first[system->comm->size] <= ICE_MOST_TINY_ROWS) {
    ice_small_passes list = {.count = 0};
    cycle(hierarchy, &list, level, state);
    flush(system, &list);
    return;
  }
  if (level->dense) {
    run(system, waiting, &level->a, NULL, X_HAS_GHOSTS,
        (ice_pass){.b = level->b, .out = level->x, .dense = level->dense});
    return;
  }

  for (int step = 0; step < SMOOTHING_STEPS; step++, state = X_LACKS_GHOSTS)
    smooth(hierarchy, waiting, level, step, state);
  if (level->coarser) {
    run(system, waiting, &level->a, level->x, state,
        (ice_pass){.b = level->b, .gain = 1, .out = level->spare});
    correct(hierarchy, waiting, level);
    state = X_HAS_GHOSTS;
  }
  for (int step = SMOOTHING_STEPS - 1; step >= 0; step--, state = X_LACKS_GHOSTS)
    smooth(hierarchy, waiting, level, step, state);
}

void ice_cycle(ice_hierarchy *hierarchy) {
  ice_level *finest = &hierarchy->finest;
  ice_patch_smoothing job = {.row_sums = hierarchy->row_sums,
                             .b = finest->b,
                             .change = finest->x,
                             .residual = finest->spare};
  ice_patches_smooth(&hierarchy->patching, hierarchy->system, job);
  if (finest->coarser) correct(hierarchy, NULL, finest);
  job.x = finest->x;
  job.change = hierarchy->change;
  ice_patches_smooth(&hierarchy->patching, hierarchy->system, job);
}
