/* The matrix of the integral of grad . grad over the whole mesh, plus a diagonal, for two scalar
 * fields at once. It has the blocks and the pattern of the Jacobian, so the same multigrid serves.
 */
#ifndef ICE_INVERSION_LAPLACIAN_H
#define ICE_INVERSION_LAPLACIAN_H

#include "algebra/jacobian.h"
#include "inversion/controls.h"

typedef struct {
  ice_sheet sheet;
  ice_sparse matrix;
  float *prior_sums; /* the diagonal of the prior */
  double reach;      /* [m] */
} ice_smoothing;

ICE_POINTWISE ice_block ice_diagonal_block(double first, double second) {
  const ice_block block = {{{(float)first, 0, 0, 0}, {0, (float)second, 0, 0}, ice_no_motion()}};
  return block;
}

/* Of a row of the Jacobian's pattern, which has that column. */
ICE_POINTWISE ice_local ice_entry_of(const ice_sparse *matrix, ice_local row, ice_local column) {
  ice_local e = matrix->start[row];
  while (matrix->column[e] != column) e++;
  return e;
}

/* For each owned vertex, whose row starts as zeros. It leaves the diagonal to ice_complete_row().
 */
ICE_POINTWISE void ice_assemble_laplacian(const ice_smoothing *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corner_vectors g = shape.gradient;
    ICE_UNROLL
    for (int j = 1; j < 3; j++) {
      const double entry = (g.x.at[0] * g.x.at[j] + g.y.at[0] * g.y.at[j]) / (2 * shape.twice_area);
      ice_add_to_block(job->matrix.value, ice_entry_of(&job->matrix, v, element.node[j]),
                       ice_diagonal_block(entry, entry));
    }
  }
  const double decay = ice_vertex_area(sheet, v) / (job->reach * job->reach);
  ice_block_store(job->prior_sums, v, 2, 2, ice_diagonal_block(decay, decay));
}

#endif
