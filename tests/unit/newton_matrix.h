/* Newton's matrix of a model on one rank, and what it does to vectors, as the host sees it. */
#ifndef ICE_TESTS_NEWTON_MATRIX_H
#define ICE_TESTS_NEWTON_MATRIX_H

#include "random_problem.h"

#include "linalg/hierarchy.h"

typedef struct {
  ice_system *system;
  ice_hierarchy hierarchy;
  ice_jacobian job;
} newton_matrix;

/* It is taken at the model's velocity, and its duals start from zero. */
static inline void newton_matrix_create(newton_matrix *m, ice_model *model) {
  *m = (newton_matrix){&model->state.system, .job.velocity = model->flow.solve.velocity};
  ice_error err = {0};
  const int grain = model->state.domain.grain;
  model->state.domain.grain =
      ICE_PATCH_ROWS + 45; /* the same patches, long and short, for any tiles */
  if (ice_hierarchy_create(&m->hierarchy, m->system, &err)) fail_msg("%s", err.message);
  model->state.domain.grain = grain;
  for (int i = 0; i < ICE_DUALS; i++)
    m->job.duals[i] = ice_system_array(m->system, m->system->n_elements, sizeof(float));
}

static inline void newton_matrix_free(newton_matrix *m) {
  for (int i = 0; i < ICE_DUALS; i++) ice_system_release(m->system, m->job.duals[i]);
  ice_hierarchy_free(&m->hierarchy);
}

/* As after a step from `before`, which may be in the host's memory. */
static inline void newton_matrix_assemble(newton_matrix *m, const ice_vec2 *before) {
  ice_vec2 *copy = ice_system_upload(m->system, before, m->system->domain->n_nodes, sizeof *before);
  m->job.before = copy;
  ice_hierarchy_assemble(&m->hierarchy, m->job);
  ice_system_release(m->system, copy);
}

/* The caller frees its start, column and value. */
static inline ice_sparse newton_matrix_download(const newton_matrix *m) {
  const ice_sparse *a = &m->hierarchy.finest.a.rows;
  return (ice_sparse){
      ICE_FINE,
      a->n_rows,
      a->n_entries,
      .start = ice_system_download(m->system, a->start, a->n_rows + 1, sizeof *a->start),
      .column = ice_system_download(m->system, a->column, a->n_entries, sizeof *a->column),
      .value = ice_system_download(m->system, a->value, a->n_entries, ice_block_bytes(ICE_FINE))};
}

static inline void downloaded_matrix_free(ice_sparse *a) {
  free(a->start);
  free(a->column);
  free(a->value);
}

/* The sum of the absolute values in a row of a downloaded matrix. */
static inline double row_size(const ice_sparse *a, ice_local row) {
  double size = 0;
  for (ice_local i = 4 * a->start[row]; i < 4 * a->start[row + 1]; i++) size += fabsf(a->value[i]);
  return size;
}

/* Between -1 and 1, in the directions that are free. */
static inline ice_vec2f *random_motion(const ice_state *state, uint64_t seed) {
  const ice_local count = state->domain.n_nodes;
  int32_t *constraint =
      ice_system_download(&state->system, state->sheet.constraint, count, sizeof *constraint);
  ice_vec2 *directions = ice_system_download(&state->system, state->sheet.directions,
                                             state->n_directions, sizeof *directions);
  ice_vec2f *motion = ice_alloc(count, sizeof *motion);
  for (ice_local v = 0; v < count; v++) {
    const double x = random_between(&seed, -1, 1), y = random_between(&seed, -1, 1);
    const ice_vec2 part = ice_free_part((ice_vec2){x, y}, constraint[v], directions);
    motion[v] = (ice_vec2f){(float)part.x, (float)part.y};
  }
  free(directions);
  free(constraint);
  return motion;
}

typedef enum { PRODUCT, SMOOTHING, CYCLE, CYCLE_RESIDUAL } matrix_action;

/* A x; x smoothed towards A^-1 x; or, once the hierarchy is coarsened, a cycle's estimate of that,
 * or the residual that it reports. Both vectors are the host's. */
static inline ice_vec2f *newton_matrix_apply(newton_matrix *m, matrix_action action,
                                             const ice_vec2f *x) {
  ice_system *system = m->system;
  ice_hierarchy *levels = &m->hierarchy;
  const ice_level *finest = &levels->finest;
  const ice_local count = system->domain->n_nodes;
  float *in = ice_system_upload(system, x, count, sizeof *x);
  float *out = ice_system_allocate(system, sizeof *x);
  ice_cycle_open(levels);
  ice_system_copy(system, finest->b, in, count * sizeof *x);
  if (action == PRODUCT) {
    ice_matrix_pass(&finest->a, system, in,
                    (ice_pass){.gain = -1, .out = out, .row_sums = levels->row_sums});
  } else if (action == SMOOTHING) {
    ice_system_copy(system, finest->x, in, count * sizeof *x);
    ice_patches_smooth(&levels->patching, system,
                       (ice_patch_smoothing){.row_sums = levels->row_sums,
                                             .b = in,
                                             .x = in,
                                             .change = levels->change,
                                             .residual = finest->spare});
  } else {
    ice_cycle(levels);
  }
  const ice_combination sum = {levels->cg.x, levels->cg.change, 1, 1, (ice_vec2f *)out};
  if (action == SMOOTHING || action == CYCLE) ICE_EACH(system, combine_controls, &sum, count);
  if (action == CYCLE_RESIDUAL) ice_system_copy(system, out, finest->spare, count * sizeof *x);
  ice_vec2f *result = ice_system_download(system, out, count, sizeof *x);
  ice_system_release(system, in);
  ice_system_release(system, out);
  ice_error err = {0};
  if (ice_system_finish(system, NULL, &err)) fail_msg("%s", err.message);
  return result;
}

/* Coarsens the hierarchy anew, and returns how many levels it has. */
static inline int newton_matrix_coarsen(newton_matrix *m) {
  ice_error err = {0};
  if (ice_hierarchy_coarsen(&m->hierarchy, true, &err)) fail_msg("%s", err.message);
  int count = 0;
  for (const ice_level *level = &m->hierarchy.finest; level; level = level->coarser) count++;
  return count;
}

#endif
