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
    both +=
        ((const ice_motion *)m->value)[e] * (ice_motion){x[ICE_X], x[ICE_X], x[ICE_Y], x[ICE_Y]};
  }
  return start + (ice_motion){both[0] + both[2], both[1] + both[3], 0, 0};
}

/* Each block's product is formed apart, so that only one addition waits for the block before. */
ICE_POINTWISE ice_motion coarse_row_sum(const ice_pass *pass, ice_local row, ice_block_kind kind) {
  const ice_sparse *m = &pass->matrix;
  ice_motion sum = ice_no_motion();
  for (ice_local e = m->start[row]; e < m->start[row + 1]; e++)
    sum +=
        ice_block_apply(ice_no_motion(), ice_entry_load(m, e, kind),
                        ice_motion_load(pass->x, m->column[e], ice_width(kind)), ice_width(kind));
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
