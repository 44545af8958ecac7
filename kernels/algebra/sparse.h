/* A rank's rows of a sparse matrix of blocks (block CSR), and its product with a vector (SpMV). */
#ifndef ICE_ALGEBRA_SPARSE_H
#define ICE_ALGEBRA_SPARSE_H

#include "algebra/block.h"

/* What the blocks are. Back ends compile their loops for each. */
typedef enum {
  ICE_FINE,             /* 2 x 2: between vertices */
  ICE_COARSE,           /* 3 x 3: between aggregates */
  ICE_TO_FINE,          /* 2 x 3: from aggregates to vertices */
  ICE_FINE_TRANSPOSED,  /* 3 x 2: another matrix's ICE_TO_FINE blocks */
  ICE_COARSE_TRANSPOSED /* 3 x 3: another matrix's ICE_COARSE blocks */
} ice_block_kind;

/* A run of the rows of an ICE_FINE matrix: see patch.h. */
typedef struct __attribute__((aligned(16))) {
  ice_local first, end, first_entry, end_entry;
} ice_patch;

/* Entries lie in an order that doesn't depend on the ranks, and so neither do sums over them.
 * A row of an ICE_FINE matrix begins with its diagonal, and its arrays may be read a little beyond
 * their ends. */
enum { ICE_OVERREAD = 8 };
typedef struct {
  ice_block_kind kind;
  ice_local n_rows, n_entries;
  ice_local *start;  /* of each row's entries, and then their end */
  ice_local *column; /* for each entry, its place in a vector: owned ones first, then ghosts */
  ice_local *global_column; /* for each entry; ascending in a row */
  ice_local *source; /* for each entry of a transposed kind, the block of `value` that it is */
  float *value;
  bool is_small; /* over all ranks, so that a GPU would be waiting on its rows rather than reading
                    them */
  ice_patch *patches; /* of an ICE_FINE matrix; those that read ghosts come first */
  ice_local n_patches, n_border_patches;
} ice_sparse;

ICE_POINTWISE int ice_height(ice_block_kind kind) {
  return kind == ICE_FINE || kind == ICE_TO_FINE ? 2 : 3;
}

ICE_POINTWISE int ice_width(ice_block_kind kind) {
  return kind == ICE_FINE || kind == ICE_FINE_TRANSPOSED ? 2 : 3;
}

ICE_POINTWISE size_t ice_block_bytes(ice_block_kind kind) {
  return ice_width(kind) * ice_motion_bytes(ice_height(kind));
}

/* `kind` is the matrix's own, given again so that it can be a constant. */
ICE_POINTWISE ice_block ice_entry_load(const ice_sparse *matrix, ice_local e, ice_block_kind kind) {
  if (kind < ICE_FINE_TRANSPOSED)
    return ice_block_load(matrix->value, e, ice_height(kind), ice_width(kind));
  return ice_block_transpose(ice_block_load(matrix->value, matrix->source[e], ice_width(kind), 3));
}

ICE_POINTWISE void ice_entry_store(const ice_sparse *matrix, ice_local e, ice_block_kind kind,
                                   ice_block block) {
  ice_block_store(matrix->value, e, ice_height(kind), ice_width(kind), block);
}

/* Zero for a vertex of no triangle. */
ICE_POINTWISE ice_block ice_diagonal_load(const ice_sparse *matrix, ice_local row,
                                          ice_block_kind kind) {
  ice_local own = matrix->start[row];
  if (own == matrix->start[row + 1]) return ice_no_block();
  while (kind != ICE_FINE && matrix->column[own] != row) own++;
  return ice_entry_load(matrix, own, kind);
}

/* One fused SpMV with a matrix M, which smooths, restricts or prolongs:
 *
 *   out <- base + gain * inverse * (b - M x)
 *
 * A NULL `base` or `b` is zero, and a NULL `inverse` is one. `base` may be `x` or `out`. */
typedef struct {
  ice_sparse matrix;
  const float *x, *b, *base;
  const float *inverse; /* a block for each row */
  float gain;
  float *out;
  /* ICE_FINE only, and optional: the sum of each row's blocks. M then acts on differences of x,
   * so that rounding in its large entries cannot swamp the small force of a smooth flow. */
  const float *row_sums;
  bool is_from_zero;   /* see ice_pass_from_zero() */
  const double *dense; /* see ice_apply_dense() */
} ice_pass;

/* What a row's sum starts from, and what is taken off x within it. `own` is the row's own x. */
ICE_POINTWISE ice_motion ice_pass_begin_fine_row(const ice_pass *pass, ice_local row,
                                                 ice_motion own, ice_motion *origin) {
  *origin = pass->row_sums ? own : ice_no_motion();
  if (!pass->row_sums) return ice_no_motion();
  return ice_block_apply(ice_no_motion(), ice_block_load(pass->row_sums, row, 2, 2), own, 2);
}

/* The part of a row of M x that falls to one of several lanes. An ICE_FINE row has one lane. */
ICE_POINTWISE ice_motion ice_pass_sum(const ice_pass *pass, ice_local row, int lane, int lanes,
                                      ice_block_kind kind) {
  const ice_sparse *m = &pass->matrix;
  ice_motion sum = ice_no_motion(), origin = sum;
  if (kind == ICE_FINE)
    sum = ice_pass_begin_fine_row(pass, row, ice_motion_load(pass->x, row, 2), &origin);
  const ice_local end = m->start[row + 1];
  for (ice_local e = m->start[row] + lane; e < end; e += lanes) {
    ice_motion x = ice_motion_load(pass->x, m->column[e], ice_width(kind));
    if (kind == ICE_FINE) x = ice_motion_add(x, -1, origin);
    sum = ice_block_apply(sum, ice_entry_load(m, e, kind), x, ice_width(kind));
  }
  return sum;
}

ICE_POINTWISE void ice_pass_finish_row(const ice_pass *pass, ice_local row, ice_motion sum,
                                       int size) {
  const ice_motion none = ice_no_motion();
  ice_motion change = ice_motion_add(pass->b ? ice_motion_load(pass->b, row, size) : none, -1, sum);
  if (pass->inverse)
    change = ice_block_apply(none, ice_block_load(pass->inverse, row, size, size), change, size);
  const ice_motion base = pass->base ? ice_motion_load(pass->base, row, size) : none;
  ice_motion_store(pass->out, row, size, ice_motion_add(base, pass->gain, change));
}

/* The same pass on a coarse level, where x is known to be zero. */
ICE_POINTWISE void ice_pass_from_zero(const ice_pass *pass, ice_local row) {
  ice_pass_finish_row(pass, row, ice_no_motion(), 3);
}

/* The part that falls to one of several lanes of unknown i of dense x b, with that a full matrix of
 * the size of the level. Unknown i is number i % 3 of node i / 3. */
ICE_POINTWISE double ice_dense_sum(const ice_pass *pass, int i, int lane, int lanes) {
  const int size = 3 * pass->matrix.n_rows;
  double sum = 0;
  for (int j = lane; j < size; j += lanes) sum += pass->dense[i * size + j] * pass->b[j + j / 3];
  return sum;
}

/* The coarsest level's answer, from its inverse. */
ICE_POINTWISE void ice_apply_dense(const ice_pass *pass, ice_local i) {
  pass->out[i + i / 3] = (float)ice_dense_sum(pass, i, 0, 1);
}

/* Passes on levels so small that launching each would take longer than doing it. */
enum { ICE_MOST_SMALL_PASSES = 16, ICE_MOST_TINY_ROWS = 192 };
typedef struct {
  ice_pass pass[ICE_MOST_SMALL_PASSES];
  int count;
} ice_small_passes;

/* The values of `out`, whose pattern is known, as the product of the other two. The columns of
 * `left` are the rows of `right`, its ghost rows included. */
typedef struct {
  ice_sparse left, right, out;
} ice_product;

/* The kinds of the other two follow from that of `left`. */
ICE_POINTWISE ice_block_kind ice_kind_to(int size) { return size == 2 ? ICE_TO_FINE : ICE_COARSE; }

/* The first entry of a row whose global column is not below `column`, or the row's end. */
ICE_POINTWISE ice_local ice_find_column(const ice_local *columns, ice_local first, ice_local end,
                                        ice_local column) {
  while (first < end && columns[first] < column) first++;
  return first;
}

#endif
