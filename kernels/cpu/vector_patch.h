/* The smoothing of a patch. Its rows are first packed in groups, each of which fills a register
 * with the x and y of its rows. They then stay in the first-level cache for all the steps. */
#ifndef ICE_CPU_VECTOR_PATCH_H
#define ICE_CPU_VECTOR_PATCH_H

#include "cpu/pairs.h"
#include "cpu/vector_pass.h"

enum { GROUPS = ICE_PATCH_ROWS / GROUP, DEPTH = ICE_OVERREAD, STILL = ICE_PATCH_ROWS };

typedef struct {
  blocks value[GROUPS][DEPTH];            /* off the diagonal */
  ice_local column[GROUPS][GROUP][DEPTH]; /* within the patch, or STILL */
  int depth[GROUPS];
  blocks inverse[GROUPS], diagonal[GROUPS];
  pairs first_residual[GROUPS];
  int long_row[ICE_PATCH_ROWS], n_long; /* those that have more entries than are packed */
} packed_patch;

/* b - A x. Beyond its end, a row's column is the row itself, which takes no part. */
ICE_POINTWISE pairs first_residual(const packed_patch *p, const ice_patch_smoothing *job, int g,
                                   const ice_local *row, ice_local (*column)[DEPTH]) {
  const pairs b = gather_pairs(job->b, row, 1);
  if (!job->x) return b;
  const pairs own = gather_pairs(job->x, row, 1);
  blocks sum = times(gather_blocks(job->row_sums, row, 0), own);
  for (int k = 0; k < p->depth[g]; k++)
    sum = add_times(sum, p->value[g][k], gather_pairs(job->x, &column[0][k], DEPTH) - own);
  return b - total(sum);
}

/* Lanes beyond the end of the patch repeat its last row. A short row is filled with the blocks that
 * follow it, which then act on a vertex that stands still. */
ICE_POINTWISE void pack_group(packed_patch *restrict p, const ice_patch_smoothing *job,
                              ice_patch patch, int g) {
  const ice_sparse *a = &job->a;
  ice_local row[GROUP], first[GROUP], column[GROUP][DEPTH], longest = 0;
  ICE_UNROLL
  for (int i = 0; i < GROUP; i++) {
    row[i] = (ice_local)ice_min(patch.first + GROUP * g + i, patch.end - 1);
    first[i] = a->start[row[i]];
    const ice_local count = a->start[row[i] + 1] - first[i] - 1;
    longest = count > longest ? count : longest;
    if (count > DEPTH && row[i] == patch.first + GROUP * g + i)
      p->long_row[p->n_long++] = GROUP * g + i;
    const ice_local *given = a->column + first[i] + 1, own = row[i];
#pragma omp simd
    for (int k = 0; k < DEPTH; k++) {
      const ice_local other = given[k];
      column[i][k] = k < count ? other : own;
      p->column[g][i][k] =
          ((k < count) & ice_patch_holds(patch, other)) ? other - patch.first : STILL;
    }
  }
  p->depth[g] = (int)ice_min(longest, DEPTH);
  p->diagonal[g] = gather_blocks(a->value, first, 0);
  p->inverse[g] = gather_blocks(job->inverse, row, 0);
  for (int k = 0; k < p->depth[g]; k++) p->value[g][k] = gather_blocks(a->value, first, k + 1);
  p->first_residual[g] = first_residual(p, job, g, row, column);
}

/* While a patch takes its steps, the one that follows it comes into the cache, a row at a time. */
ICE_POINTWISE void prefetch_ahead(const ice_patch_smoothing *job, ice_patch patch, int turn) {
  const int64_t row = ice_min(patch.end + turn, job->a.n_rows - 1);
  const int64_t e = ice_min(patch.end_entry + DEPTH * turn, job->a.n_entries);
  __builtin_prefetch(job->a.value + 4 * e, 0, 2);
  __builtin_prefetch(job->a.value + 4 * (e + DEPTH / 2), 0, 2);
  __builtin_prefetch(job->a.column + e, 0, 2);
  if (turn % 4) return;
  __builtin_prefetch(job->a.start + row, 0, 2);
  __builtin_prefetch(job->inverse + 4 * row, 0, 2);
  __builtin_prefetch(job->b + 2 * row, 0, 2);
  if (!job->x) return;
  __builtin_prefetch(job->row_sums + 4 * row, 0, 2);
  __builtin_prefetch(job->x + 2 * row, 0, 2);
}

/* Sets the first residual, less the pull of the neighbours' changes. */
ICE_POINTWISE void find_unbalanced(const packed_patch *p, const ice_patch_smoothing *job,
                                   ice_patch patch, int step, const float *changes,
                                   pairs *restrict unbalanced) {
  const ice_sparse *a = &job->a;
  for (int g = 0; g * GROUP < patch.end - patch.first; g++) {
    prefetch_ahead(job, patch, (step * GROUPS + g) * GROUP / ICE_PATCH_STEPS);
    blocks sum = {{0}, {0}};
    for (int k = 0; k < p->depth[g]; k++)
      sum = add_times(sum, p->value[g][k], gather_pairs(changes, &p->column[g][0][k], DEPTH));
    unbalanced[g] = p->first_residual[g] - total(sum);
  }
  for (const int *v = p->long_row; v < p->long_row + p->n_long; v++) {
    const ice_local row = patch.first + *v;
    const ice_motion pull =
        ice_patch_pull(a, patch, a->start[row] + 1 + DEPTH, a->start[row + 1], changes);
    for (int i = 0; i < 2; i++) unbalanced[*v / GROUP][*v % GROUP * 2 + i] -= pull[i];
  }
}

static void smooth_patch(const ice_patch_smoothing *given, ice_patch patch) {
  const ice_patch_smoothing job = *given;
  const int count = patch.end - patch.first, n_groups = (count + GROUP - 1) / GROUP;
  packed_patch p;
  p.n_long = 0;
  for (int g = 0; g < n_groups; g++) pack_group(&p, &job, patch, g);
  const ice_pass product = {.matrix = job.a, .x = job.x, .row_sums = job.row_sums};
  for (const int *v = p.long_row; v < p.long_row + p.n_long && job.x; v++) {
    const ice_local row = patch.first + *v;
    const ice_motion residual = ice_motion_load(job.b, row, 2) - fine_row_sum(&product, row);
    for (int i = 0; i < 2; i++) p.first_residual[*v / GROUP][*v % GROUP * 2 + i] = residual[i];
  }

  pairs change[GROUPS + 1] = {0}, last_step[GROUPS] = {0}, unbalanced[GROUPS];
  for (int step = 0; step < ICE_PATCH_STEPS; step++) { /* as in ice_patch_step() */
    const ice_step_weights weights = ice_weights_of_step(step);
    const pairs *pushing = step ? unbalanced : p.first_residual;
    for (int g = 0; g < n_groups; g++) {
      const pairs jacobi = total(times(p.inverse[g], pushing[g])) - change[g];
      last_step[g] = weights.momentum * last_step[g] + weights.gain * jacobi;
      change[g] += last_step[g];
    }
    find_unbalanced(&p, &job, patch, step, (const float *)change, unbalanced);
  }
  for (int g = 0; g < n_groups; g++) unbalanced[g] -= total(times(p.diagonal[g], change[g]));
  memcpy((ice_vec2f *)job.change + patch.first, change, count * sizeof(ice_vec2f));
  memcpy((ice_vec2f *)job.residual + patch.first, unbalanced, count * sizeof(ice_vec2f));
}

#endif
