/* The smoother of the finest level, which reads the Jacobian once for several steps.
 *
 * A patch is a run of rows, small enough to stay in registers or the first-level cache. It takes
 * its steps alone, as if the vertices around it stood still: a block Jacobi method, whose blocks
 * are solved by a polynomial. The entries that cross between patches then enter the residual in a
 * short pass of their own. Patches lie within tiles, so they don't depend on the ranks. */
#ifndef ICE_ALGEBRA_PATCH_H
#define ICE_ALGEBRA_PATCH_H

#include "algebra/sparse.h"

#include <math.h>

enum { ICE_PATCH_ROWS = 256, ICE_PATCH_STEPS = 4 };

/* A triangle has three corners, so its matrix is at most thrice its diagonal. */
#define ICE_FINE_LAMBDA_MAX 3.0F

/* Patches that moved against each other would overshoot, so this share of the size of the entries
 * between them is added to the diagonal: the l1 smoother of Baker, Falgout, Kolev and Yang (2011,
 * SIAM J. Sci. Comput. 33, 2864). The polynomial overshoots by under a quarter, so any share above
 * 5/8 is sure to converge. */
#define ICE_L1_SHARE 0.7

/* Sets the change that smooths x, and the residual b - A (x + change), but for what the changes of
 * other patches add. The two are never added in single precision: on a fine mesh, the force of that
 * rounding error would be as large as b. */
typedef struct {
  ice_sparse a;
  const float *row_sums; /* see ice_pass */
  const float *inverse;  /* of each diagonal block, with its l1 term */
  const float *b, *x;    /* a NULL x is zero */
  float *change, *residual;
} ice_patch_smoothing;

/* A step is `momentum` times the last, plus `gain` times a Jacobi step. */
typedef struct {
  float momentum, gain;
} ice_step_weights;

/* Chebyshev polynomials of the fourth kind (Lottes 2023, Numer. Linear Algebra Appl. 30, e2518). */
ICE_POINTWISE ice_step_weights ice_weights_of_step(int step) {
  const ice_step_weights weights = {(float)(2 * step - 1) / (float)(2 * step + 3),
                                    (float)(8 * step + 4) / (float)(2 * step + 3) /
                                        ICE_FINE_LAMBDA_MAX};
  return weights;
}

/* What a row knows between steps. */
typedef struct {
  ice_motion change, step;
} ice_patch_row;

/* `unbalanced` is the row's residual before any change, less the pull of its neighbours' changes.
 */
ICE_POINTWISE ice_patch_row ice_patch_step(ice_patch_row row, int step, ice_block inverse,
                                           ice_motion unbalanced) {
  const ice_step_weights weights = ice_weights_of_step(step);
  const ice_motion none = ice_no_motion();
  const ice_motion jacobi =
      ice_block_apply(ice_motion_add(none, -1, row.change), inverse, unbalanced, 2);
  row.step = ice_motion_add(ice_motion_add(none, weights.momentum, row.step), weights.gain, jacobi);
  row.change = ice_motion_add(row.change, 1, row.step);
  return row;
}

ICE_POINTWISE bool ice_patch_holds(ice_patch patch, ice_local row) {
  return (uint32_t)(row - patch.first) < (uint32_t)(patch.end - patch.first);
}

/* The pull by the changes of the patch, through these entries of a row. */
ICE_POINTWISE ice_motion ice_patch_pull(const ice_sparse *a, ice_patch patch, ice_local first,
                                        ice_local end, const float *changes) {
  ice_motion sum = ice_no_motion();
  ICE_NO_UNROLL
  for (ice_local e = first; e < end; e++)
    if (ice_patch_holds(patch, a->column[e]))
      sum = ice_block_apply(sum, ice_entry_load(a, e, ICE_FINE),
                            ice_motion_load(changes, a->column[e] - patch.first, 2), 2);
  return sum;
}

/* The entries that cross between patches, as a matrix of the rows that have some. */
typedef struct {
  ice_sparse a, crossings;
  int grain;
  ice_local *row; /* of A, for each of `crossings` */
  /* For each row of A, while those are listed. */
  ice_local *rows_before, *entries_before;
  float *inverse; /* as in ice_patch_smoothing, like the next two */
  const float *change;
  float *residual;
} ice_patching;

/* Without its entries. */
ICE_POINTWISE ice_patch ice_patch_around(int grain, ice_local n_rows, ice_local row) {
  const ice_local tile = row - row % grain, first = row - row % grain % ICE_PATCH_ROWS;
  const ice_patch patch = {
      first, (ice_local)ice_min(ice_min(first + ICE_PATCH_ROWS, tile + grain), n_rows), 0, 0};
  return patch;
}

ICE_POINTWISE void ice_find_patch_entries(const ice_patching *job, ice_local p) {
  ice_patch *patch = &job->a.patches[p];
  patch->first_entry = job->a.start[patch->first];
  patch->end_entry = job->a.start[patch->end];
}

ICE_POINTWISE void ice_count_crossings(const ice_patching *job, ice_local row) {
  const ice_patch patch = ice_patch_around(job->grain, job->a.n_rows, row);
  ice_local count = 0;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++)
    count += !ice_patch_holds(patch, job->a.column[e]);
  job->rows_before[row] = count > 0;
  job->entries_before[row] = count;
}

/* After a prefix sum over those counts. */
ICE_POINTWISE void ice_list_crossings(const ice_patching *job, ice_local row) {
  const ice_local place = job->rows_before[row];
  if (job->rows_before[row + 1] == place) return;
  const ice_patch patch = ice_patch_around(job->grain, job->a.n_rows, row);
  ice_local at = job->entries_before[row];
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++)
    if (!ice_patch_holds(patch, job->a.column[e])) job->crossings.column[at++] = job->a.column[e];
  job->row[place] = row;
  job->crossings.start[place + 1] = at;
}

ICE_POINTWISE void ice_invert_vertex(const ice_patching *job, ice_local row) {
  ice_block_store(job->inverse, row, 2, 2,
                  ice_vertex_block_invert(ice_diagonal_load(&job->a, row, ICE_FINE)));
}

/* The square root of B B^T, which bounds what block B adds to the energy, in any axes. */
ICE_POINTWISE ice_block ice_block_size(ice_block block) {
  const double xx = block.column[0][ICE_X], xy = block.column[1][ICE_X];
  const double yx = block.column[0][ICE_Y], yy = block.column[1][ICE_Y];
  const double area = fabs(xx * yy - xy * yx);
  const double along_x = xx * xx + xy * xy + area, along_y = yx * yx + yy * yy + area;
  const double scale = along_x + along_y > 0 ? 1 / sqrt(along_x + along_y) : 0;
  const float across = (float)(scale * (xx * yx + xy * yy));
  const ice_block size = {{{(float)(scale * along_x), across, 0, 0},
                           {across, (float)(scale * along_y), 0, 0},
                           ice_no_motion()}};
  return size;
}

/* The row that a loop over the crossings will come to a little later. */
ICE_POINTWISE int64_t ice_row_ahead(const ice_patching *job, ice_local i, int by) {
  return job->row[ice_min(i + by, job->crossings.n_rows - 1)];
}

/* Copies a row's crossing entries, and inverts its diagonal again, with the l1 term. */
ICE_POINTWISE void ice_weigh_crossings(const ice_patching *job, ice_local i) {
  const ice_local row = job->row[i];
  ICE_PREFETCH(job->a.start + ice_row_ahead(job, i, 32));
  ICE_PREFETCH(job->inverse + 4 * ice_row_ahead(job, i, 16));
  ICE_PREFETCH(job->a.column + job->a.start[ice_row_ahead(job, i, 16)]);
  ICE_PREFETCH((ice_motion *)job->a.value + job->a.start[ice_row_ahead(job, i, 16)]);
  ICE_PREFETCH((ice_motion *)job->a.value + job->a.start[ice_row_ahead(job, i, 16)] + 4);
  ice_block diagonal = ice_diagonal_load(&job->a, row, ICE_FINE);
  ice_local e = job->a.start[row];
  for (ice_local at = job->crossings.start[i]; at < job->crossings.start[i + 1]; at++) {
    while (job->a.column[e] != job->crossings.column[at]) e++;
    const ice_block block = ice_entry_load(&job->a, e, ICE_FINE);
    ice_entry_store(&job->crossings, at, ICE_FINE, block);
    diagonal = ice_block_add(diagonal, (float)ICE_L1_SHARE, ice_block_size(block));
  }
  ice_block_store(job->inverse, row, 2, 2, ice_vertex_block_invert(diagonal));
}

/* Completes the residual that the patches have left. */
ICE_POINTWISE void ice_cross_patches(const ice_patching *job, ice_local i) {
  const ice_sparse *m = &job->crossings;
  ICE_PREFETCH(job->residual + 2 * ice_row_ahead(job, i, 64));
  ICE_PREFETCH(job->change + 2 * ice_row_ahead(job, i, 256));
  ICE_PREFETCH((ice_motion *)m->value + ice_min(m->start[i] + 128, m->n_entries));
  const ice_motion within = ice_motion_load(job->residual, job->row[i], 2);
  ice_motion pull = ice_no_motion();
  for (ice_local e = m->start[i]; e < m->start[i + 1]; e++)
    pull = ice_block_apply(pull, ice_entry_load(m, e, ICE_FINE),
                           ice_motion_load(job->change, m->column[e], 2), 2);
  ice_motion_store(job->residual, job->row[i], 2, ice_motion_add(within, -1, pull));
}

#endif
