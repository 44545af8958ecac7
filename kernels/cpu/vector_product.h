/* Products of sparse matrices, by Gustavson's method. */
#ifndef ICE_CPU_VECTOR_PRODUCT_H
#define ICE_CPU_VECTOR_PRODUCT_H

#include "cpu/vector_pass.h"

enum { HINTS = 1024, MOST_TERMS = 256, TERMS_AT_ONCE = 8 };

/* The pairs of entries whose products a row adds up. The rows of the right factor are short and
 * uneven, so one loop over a list of them is mispredicted far less than a loop for each. */
typedef struct {
  ice_local left[MOST_TERMS + TERMS_AT_ONCE], right[MOST_TERMS + TERMS_AT_ONCE];
  /* A row's columns are few, so their last bits nearly always tell which entry has one. */
  ice_local hint[HINTS];
} product_terms;

/* With a 2 x 3 block, whose first two columns fill one register. */
ICE_POINTWISE void add_fine_product(float *out, const float *left, const float *right) {
  const ice_motion a = *(const ice_motion *)left;
  const ice_motion by_x = ICE_SHUFFLE(a, a, 0, 1, 0, 1), by_y = ICE_SHUFFLE(a, a, 2, 3, 2, 3);
  ice_motion square, sum;
  memcpy(&square, right, sizeof square);
  memcpy(&sum, out, sizeof sum);
  sum += by_x * ICE_SHUFFLE(square, square, 0, 0, 2, 2) +
         by_y * ICE_SHUFFLE(square, square, 1, 1, 3, 3);
  memcpy(out, &sum, sizeof sum);
  ice_motion_store(out, 2, 2, ice_motion_load(out, 2, 2) + (by_x * right[4] + by_y * right[5]));
}

ICE_POINTWISE void add_terms(const ice_product *job, ice_local row, const product_terms *terms,
                             int count, ice_block_kind kind) {
  const ice_sparse *out = &job->out;
  const ice_block_kind right_kind = ice_kind_to(ice_width(kind));
  for (int i = 0; i < count; i++) {
    const int64_t e = terms->left[i], k = terms->right[i];
    const ice_local column = job->right.global_column[k];
    int64_t at = terms->hint[column & (HINTS - 1)];
    if (__builtin_expect(out->global_column[at] != column, false))
      at = ice_find_column(out->global_column, out->start[row], out->start[row + 1], column);
    if (kind == ICE_FINE) {
      add_fine_product(out->value + 6 * at, job->left.value + 4 * e, job->right.value + 6 * k);
      continue;
    }
    const ice_block factor = entry_at(&job->left, e, kind);
    const int height = right_kind == ICE_TO_FINE ? 2 : 4; /* with the padding */
    const float *right = job->right.value + 3 * k * height;
    ICE_UNROLL
    for (int c = 0; c < 3; c++, right += height)
      ((ice_motion *)out->value)[3 * at + c] += apply_to(factor, right, ice_width(kind));
  }
}

ICE_POINTWISE void multiply_row(const ice_product *job, ice_local row, product_terms *terms,
                                ice_block_kind kind) {
  const ice_sparse *left = &job->left, *out = &job->out;
  for (ice_local at = out->start[row]; at < out->start[row + 1]; at++)
    terms->hint[out->global_column[at] & (HINTS - 1)] = at;
  if (kind == ICE_FINE) {
    const ice_local ahead = (ice_local)ice_min(row + ICE_PATCH_ROWS, left->n_rows - 1);
    prefetch_row(&job->right, ahead, ICE_TO_FINE);
    prefetch_entry(left, left->start[row], kind);
    prefetch_entry(left, left->start[row] + 4, kind);
    __builtin_prefetch(out->value + 6 * (int64_t)out->start[ahead], 1);
    __builtin_prefetch(out->value + 6 * (int64_t)out->start[ahead] + 12, 1);
  }
  int count = 0;
  for (ice_local e = left->start[row], end = left->start[row + 1]; e < end; e++) {
    const ice_local *start = job->right.start + left->column[e], last = start[1];
    if (kind != ICE_FINE) {
      prefetch_entry(left, e, kind);
      prefetch_row(&job->right, left->column[ice_min(e + ENTRIES_AHEAD, left->n_entries - 1)],
                   ice_kind_to(ice_width(kind)));
    }
    for (ice_local k = start[0]; k < last; k += TERMS_AT_ONCE) {
#pragma omp simd
      for (int i = 0; i < TERMS_AT_ONCE; i++)
        terms->left[count + i] = e, terms->right[count + i] = k + i;
      count += (int)ice_min(TERMS_AT_ONCE, last - k);
      if (count < MOST_TERMS) continue;
      add_terms(job, row, terms, count, kind);
      count = 0;
    }
  }
  add_terms(job, row, terms, count, kind);
}

ICE_POINTWISE void product_loop(const ice_product *job, ice_local first, ice_local end,
                                ice_block_kind kind) {
  const size_t size = ice_block_bytes(ice_kind_to(ice_height(kind)));
  const ice_local *start = job->out.start;
  memset((char *)job->out.value + start[first] * size, 0, (start[end] - start[first]) * size);
  product_terms terms;
  for (ice_local row = first; row < end; row++) multiply_row(job, row, &terms, kind);
}

static void multiply_rows(const ice_product *given, ice_local first, ice_local end) {
  const ice_product job = *given;
  switch (job.left.kind) {
  case ICE_FINE: product_loop(&job, first, end, ICE_FINE); break;
  case ICE_COARSE: product_loop(&job, first, end, ICE_COARSE); break;
  case ICE_FINE_TRANSPOSED: product_loop(&job, first, end, ICE_FINE_TRANSPOSED); break;
  default: product_loop(&job, first, end, ICE_COARSE_TRANSPOSED); break;
  }
}

#endif
