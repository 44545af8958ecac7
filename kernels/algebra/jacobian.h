/* Assembly of the Jacobian over the free unknowns, from the tangents of the triangles. */
#ifndef ICE_ALGEBRA_JACOBIAN_H
#define ICE_ALGEBRA_JACOBIAN_H

#include "algebra/sparse.h"
#include "physics/constraint.h"
#include "physics/shear_tangent.h"

enum { ICE_STRESS_DUALS = 3, ICE_DUALS = 9 };

ICE_POINTWISE int ice_dual_count(ice_laws laws) {
  return ice_drag_is_linear(laws.drag) && !laws.shears ? ICE_STRESS_DUALS : ICE_DUALS;
}

/* A back end's assembly adds up the entries off the diagonal, and the drag of each row. Then
 * ice_finish_row() does the rest. */
typedef struct {
  ice_sparse matrix;
  float *row_sums;                   /* a block for each row */
  const ice_vec2 *velocity, *before; /* see ice_iterates */
  bool is_first;
  /* For each of the back end's elements: xx, yy and xy of its stress, and then, as far as
   * ice_dual_count() goes, x and y of the drag at each of its points. */
  float *duals[ICE_DUALS];
  const int32_t *constraint; /* with ghosts; NULL if all are free */
  const ice_vec2 *directions;
} ice_jacobian;

ICE_POINTWISE ice_iterates ice_iterates_of(const ice_jacobian *job, ice_element element) {
  const ice_iterates iterates = {ice_element_vectors(job->velocity, element),
                                 ice_element_vectors(job->before, element), job->is_first};
  return iterates;
}

ICE_POINTWISE ice_tensor ice_stress_dual(const ice_jacobian *job, ice_local e) {
  const ice_tensor dual = {job->duals[0][e], job->duals[1][e], job->duals[2][e]};
  return dual;
}

/* ice_membrane_tangent() with the dual of element `e`. */
ICE_POINTWISE ice_tangent ice_start_tangent(const ice_jacobian *job, ice_local e, ice_shape shape,
                                            const ice_iterates *velocity, double stiffness,
                                            ice_exponent n, double floor) {
  ice_tensor dual = ice_stress_dual(job, e);
  const ice_tangent tangent = ice_membrane_tangent(shape, velocity, stiffness, n, floor, &dual);
  job->duals[0][e] = (float)dual.xx;
  job->duals[1][e] = (float)dual.yy;
  job->duals[2][e] = (float)dual.xy;
  return tangent;
}

/* ice_add_drag_tangent() with the dual of its quadrature point `q`. */
ICE_POINTWISE void ice_add_point_tangent(const ice_jacobian *job, ice_local e, int q,
                                         ice_tangent *tangent, ice_drag_law law, ice_drag drag,
                                         const ice_iterates *velocity) {
  float *x = ice_drag_is_linear(law) ? NULL : job->duals[ICE_STRESS_DUALS + 2 * q];
  float *y = job->duals[ICE_STRESS_DUALS + 2 * q + 1];
  ice_vec2 dual = {x ? x[e] : 0, x ? y[e] : 0};
  if (drag.strength != 0)
    ice_add_drag_tangent(tangent, law, drag, ice_quadrature_point(q), velocity, &dual);
  if (x) x[e] = (float)dual.x, y[e] = (float)dual.y;
}

/* ice_add_whole_shear_tangent() with the duals of element `e`, after ice_start_tangent(). */
ICE_POINTWISE void ice_add_shear_tangent(const ice_jacobian *job, ice_local e, ice_tangent *tangent,
                                         ice_laws laws, ice_shear shear, const ice_drag drag[3],
                                         ice_strain strain, const ice_iterates *velocity) {
  ice_vec2 duals[3];
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    duals[q].x = job->duals[ICE_STRESS_DUALS + 2 * q][e];
    duals[q].y = job->duals[ICE_STRESS_DUALS + 2 * q + 1][e];
  }
  ice_add_whole_shear_tangent(tangent, laws, shear, drag, strain, velocity, ice_stress_dual(job, e),
                              duals);
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    job->duals[ICE_STRESS_DUALS + 2 * q][e] = (float)duals[q].x;
    job->duals[ICE_STRESS_DUALS + 2 * q + 1][e] = (float)duals[q].y;
  }
}

ICE_POINTWISE ice_block ice_block_of(ice_coupling c) {
  const double unit = 1 / ICE_COUPLING_UNIT;
  const ice_block block = {{{(float)(unit * c.xx), (float)(unit * c.yx), 0, 0},
                            {(float)(unit * c.xy), (float)(unit * c.yy), 0, 0},
                            ice_no_motion()}};
  return block;
}

ICE_POINTWISE void ice_add_to_block(float *blocks, ice_local index, ice_block block) {
  ice_block_store(blocks, index, 2, 2,
                  ice_block_add(ice_block_load(blocks, index, 2, 2), 1, block));
}

/* Adds a triangle to those of its rows that are owned, which nobody else may be adding to. */
ICE_POINTWISE void ice_scatter_tangent(const ice_jacobian *job, ice_element element,
                                       const ice_tangent *tangent) {
  const ice_sparse *m = &job->matrix;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_local row = element.node[i], next = element.node[(i + 1) % 3];
    const ice_local last = element.node[(i + 2) % 3];
    if (row >= m->n_rows) continue;
    ice_local to_next = 0, to_last = 0;
    for (ice_local e = m->start[row]; e < m->start[row + 1]; e++) {
      to_next = m->column[e] == next ? e : to_next;
      to_last = m->column[e] == last ? e : to_last;
    }
    ice_add_to_block(m->value, to_next, ice_block_of(tangent->to_next[i]));
    ice_add_to_block(m->value, to_last,
                     ice_block_transpose(ice_block_of(tangent->to_next[(i + 2) % 3])));
    ice_add_to_block(job->row_sums, row, ice_block_of(ice_row_sum(tangent, i)));
  }
}

static inline void ice_clear_rows(const ice_jacobian *job, ice_local first, ice_local end) {
  const ice_local *start = job->matrix.start;
  memset((ice_motion *)job->matrix.value + start[first], 0,
         (start[end] - start[first]) * sizeof(ice_motion));
  memset((ice_motion *)job->row_sums + first, 0, (end - first) * sizeof(ice_motion));
}

/* The block that keeps the free part of a vector. */
ICE_POINTWISE ice_block ice_projection(const ice_jacobian *job, ice_local vertex) {
  const ice_vec2 east = {1, 0}, north = {0, 1};
  const ice_vec2 x = ice_free_part(east, job->constraint[vertex], job->directions);
  const ice_vec2 y = ice_free_part(north, job->constraint[vertex], job->directions);
  const ice_block block = {
      {{(float)x.x, (float)x.y, 0, 0}, {(float)y.x, (float)y.y, 0, 0}, ice_no_motion()}};
  return block;
}

ICE_POINTWISE ice_block ice_project(const ice_jacobian *job, ice_local row, ice_block block,
                                    ice_local column) {
  const ice_block left = ice_block_multiply(ice_no_block(), ice_projection(job, row), block, 2);
  return ice_block_multiply(ice_no_block(), left, ice_projection(job, column), 2);
}

/* Projects the Dirichlet and free-slip unknowns out of a row, and returns its new sum. */
ICE_POINTWISE ice_block ice_constrain_row(const ice_jacobian *job, const ice_sparse *m,
                                          ice_local row) {
  ice_block sum = ice_no_block();
  for (ice_local e = m->start[row]; e < m->start[row + 1]; e++) {
    const ice_block block = ice_project(job, row, ice_entry_load(m, e, ICE_FINE), m->column[e]);
    ice_entry_store(m, e, ICE_FINE, block);
    sum = ice_block_add(sum, 1, block);
  }
  return sum;
}

/* `m` is the job's matrix, wherever this row of it lies. */
ICE_POINTWISE void ice_finish_row(const ice_jacobian *job, const ice_sparse *m, ice_local row,
                                  ice_block drag) {
  const ice_local own = m->start[row], end = m->start[row + 1];
  if (own == end) return; /* a vertex of no triangle */
  ice_block others = ice_no_block();
  bool constrained = job->constraint && job->constraint[row] != ICE_FREE;
  for (ice_local e = own + 1; e < end; e++) {
    constrained |= job->constraint && job->constraint[m->column[e]] != ICE_FREE;
    others = ice_block_add(others, 1, ice_entry_load(m, e, ICE_FINE));
  }
  ice_entry_store(m, own, ICE_FINE, ice_block_add(drag, -1, others));
  ice_block_store(job->row_sums, row, 2, 2, constrained ? ice_constrain_row(job, m, row) : drag);
}

/* The same, where the drag has been added up in the row sums. */
ICE_POINTWISE void ice_complete_row(const ice_jacobian *job, ice_local row) {
  ice_finish_row(job, &job->matrix, row, ice_block_load(job->row_sums, row, 2, 2));
}

#endif
