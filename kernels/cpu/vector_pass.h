/* Products of a sparse matrix with a vector. */
#ifndef ICE_CPU_VECTOR_PASS_H
#define ICE_CPU_VECTOR_PASS_H

#include "backend/tiled.h"

/* A block between vertices fills one register, so its two columns are added only at the end of a
 * row. */
ICE_POINTWISE ice_motion fine_row_sum(const ice_pass *pass, ice_local row) {
  const ice_sparse *m = &pass->matrix;
  ice_motion origin, both = ice_no_motion();
  const ice_motion start =
      ice_pass_begin_fine_row(pass, row, ice_motion_load(pass->x, row, 2), &origin);
  for (ice_local e = m->start[row]; e < m->start[row + 1]; e++) {
    const ice_motion x = ice_motion_load(pass->x, m->column[e], 2) - origin;
    both += ((const ice_motion *)m->value)[e] * ICE_SHUFFLE(x, x, 0, 0, 1, 1);
  }
  return start + (ice_motion){both[0] + both[2], both[1] + both[3], 0, 0};
}

/* The processor cannot foresee the blocks of a transpose, and is late with the others. */
enum { ENTRIES_AHEAD = 64 };

ICE_POINTWISE void prefetch_entry(const ice_sparse *m, ice_local e, ice_block_kind kind) {
  const int64_t ahead = ice_min(e + ENTRIES_AHEAD, m->n_entries - 1);
  const size_t size = ice_block_bytes(kind == ICE_FINE_TRANSPOSED ? ICE_TO_FINE : kind);
  __builtin_prefetch((char *)m->value +
                     (kind < ICE_FINE_TRANSPOSED ? ahead : m->source[ahead]) * size);
}

ICE_POINTWISE void prefetch_row(const ice_sparse *m, ice_local row, ice_block_kind kind) {
  __builtin_prefetch(m->global_column + m->start[row]);
  __builtin_prefetch((char *)m->value + m->start[row] * ice_block_bytes(kind));
  __builtin_prefetch((char *)m->value + m->start[row + 1] * ice_block_bytes(kind) - 1);
}

/* As ice_entry_load(), in fewer instructions, but with a copy of the rotation as padding. */
ICE_POINTWISE ice_block entry_at(const ice_sparse *m, int64_t e, ice_block_kind kind) {
  if (kind != ICE_FINE_TRANSPOSED) return ice_entry_load(m, (ice_local)e, kind);
  ice_motion a, b;
  memcpy(&a, m->value + 6 * (int64_t)m->source[e], sizeof a);
  memcpy(&b, m->value + 6 * (int64_t)m->source[e] + 2, sizeof b);
  return (ice_block){{ICE_SHUFFLE(a, b, 0, 2, 6, 6), ICE_SHUFFLE(a, b, 1, 3, 7, 7), {0}}};
}

/* Formed apart, so that only one addition waits for the block before. */
ICE_POINTWISE ice_motion apply_to(ice_block block, const float *x, int width) {
  ice_motion sum = block.column[0] * x[ICE_X] + block.column[1] * x[ICE_Y];
  if (width == 3) sum += block.column[2] * x[ICE_ROTATION];
  return sum;
}

ICE_POINTWISE ice_motion coarse_row_sum(const ice_pass *pass, ice_local row, ice_block_kind kind) {
  const ice_sparse *m = &pass->matrix;
  const int64_t stride = ice_width(kind) == 2 ? 2 : 4; /* with the padding */
  if (kind == ICE_TO_FINE) prefetch_entry(m, m->start[row], kind);
  ice_motion sum = ice_no_motion();
  for (ice_local e = m->start[row]; e < m->start[row + 1]; e++) {
    if (kind != ICE_TO_FINE) prefetch_entry(m, e, kind);
    sum += apply_to(entry_at(m, e, kind), pass->x + stride * m->column[e], ice_width(kind));
  }
  return sum;
}

ICE_POINTWISE void pass_loop(const ice_pass *pass, ice_local first, ice_local end,
                             ice_block_kind kind) {
  for (ice_local row = first; row < end; row++)
    ice_pass_finish_row(
        pass, row, kind == ICE_FINE ? fine_row_sum(pass, row) : coarse_row_sum(pass, row, kind),
        ice_height(kind));
}

static void pass_rows(const ice_pass *given, ice_local first, ice_local end) {
  const ice_pass pass = *given;
  switch (pass.matrix.kind) {
  case ICE_FINE: pass_loop(&pass, first, end, ICE_FINE); break;
  case ICE_COARSE: pass_loop(&pass, first, end, ICE_COARSE); break;
  case ICE_TO_FINE: pass_loop(&pass, first, end, ICE_TO_FINE); break;
  case ICE_FINE_TRANSPOSED: pass_loop(&pass, first, end, ICE_FINE_TRANSPOSED); break;
  case ICE_COARSE_TRANSPOSED: pass_loop(&pass, first, end, ICE_COARSE_TRANSPOSED); break;
  }
}

#endif
