/* The rows of the Jacobian that a tile owns. */
#ifndef ICE_CPU_VECTOR_JACOBIAN_H
#define ICE_CPU_VECTOR_JACOBIAN_H

#include "cpu/batch.h"

typedef struct {
  batch_vectors position, velocity, before;
  double inverse[BATCH];
  float duals[ICE_STRESS_DUALS][BATCH];
  double to_next[3][4][BATCH];
} tangent_batch;

ICE_POINTWISE void membrane_tangent_loop(tangent_batch *restrict b, const ice_tiled *tiled,
                                         ice_local first, int count, ice_exponent_kind kind,
                                         bool is_first) {
  const double *stiffness = tiled->stiffness + first;
  const double floor = tiled->glacier.physics.strain_rate_floor;
  for (int k = 0; k < count; k++) {
    const ice_exponent n = {kind, kind == ICE_EXPONENT_ANY ? b->inverse[k] : 0};
    const ice_iterates velocity = {get_vectors(&b->velocity, k), get_vectors(&b->before, k),
                                   is_first};
    ice_tensor dual = {b->duals[0][k], b->duals[1][k], b->duals[2][k]};
    const ice_tangent tangent = ice_membrane_tangent(
        ice_triangle_shape(get_vectors(&b->position, k)), &velocity, stiffness[k], n, floor, &dual);
    b->duals[0][k] = (float)dual.xx, b->duals[1][k] = (float)dual.yy,
    b->duals[2][k] = (float)dual.xy;
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      b->to_next[i][0][k] = tangent.to_next[i].xx, b->to_next[i][1][k] = tangent.to_next[i].xy;
      b->to_next[i][2][k] = tangent.to_next[i].yx, b->to_next[i][3][k] = tangent.to_next[i].yy;
    }
  }
}

static void set_membrane_tangents(tangent_batch *restrict b, const ice_tiled *tiled,
                                  const ice_jacobian *job, ice_exponent n, ice_local first,
                                  int count) {
  gather_exponents(b->inverse, n, tiled->inverse_n, first, count);
  for (int i = 0; i < ICE_STRESS_DUALS; i++)
    memcpy(b->duals[i], job->duals[i] + first, count * sizeof(float));
  if (n.kind == ICE_EXPONENT_THREE && !job->is_first)
    membrane_tangent_loop(b, tiled, first, count, ICE_EXPONENT_THREE, false);
  else
    membrane_tangent_loop(b, tiled, first, count, n.kind, job->is_first);
  for (int i = 0; i < ICE_STRESS_DUALS; i++)
    memcpy(job->duals[i] + first, b->duals[i], count * sizeof(float));
}

ICE_POINTWISE void scatter_tangents(const tangent_batch *b, const ice_tiled *tiled,
                                    const ice_tile *tile, const ice_jacobian *job, ice_drag_law law,
                                    ice_local first, int count) {
  for (int k = 0; k < count; k++) {
    ice_tangent tangent;
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      tangent.to_next[i] = (ice_coupling){b->to_next[i][0][k], b->to_next[i][1][k],
                                          b->to_next[i][2][k], b->to_next[i][3][k]};
      tangent.drag[i] = (ice_tensor){0, 0, 0};
    }
    const ice_iterates velocity = {get_vectors(&b->velocity, k), get_vectors(&b->before, k),
                                   job->is_first};
    ice_add_tiled_drag_tangent(&tangent, tiled, tile, first + k, law, true, job,
                               ice_triangle_shape(get_vectors(&b->position, k)), &velocity);
    ice_scatter_tangent(job, ice_tile_element(&tiled->plan, tile, first + k), &tangent,
                        tile->first_node, tile->first_node + tile->n_owned);
  }
}

static void assemble(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                     const ice_jacobian *given) {
  const ice_jacobian job = *given;
  const ice_laws laws = ice_laws_of(&tiled->glacier);
  const ice_drag_law linear = {ICE_DRAG_POWER, {ICE_EXPONENT_ONE, 1}, laws.drag.speed_floor};
  for (int v = 0; v < tile->n_owned; v++) ice_clear_row(&job, tile->first_node + v);
  _Alignas(64) tangent_batch b;
  for (int done = 0; done < tile->n_elements && tile->content & ICE_HAS_ICE; done += BATCH) {
    const ice_local first = tile->first_element + done;
    const int count = (int)ice_min(BATCH, tile->n_elements - done);
    gather(&b.position, staged.position, &tiled->plan, first, count);
    gather(&b.velocity, staged.velocity, &tiled->plan, first, count);
    gather(&b.before, staged.before, &tiled->plan, first, count);
    set_membrane_tangents(&b, tiled, &job, laws.n, first, count);
    if (ice_drag_is_linear(laws.drag))
      scatter_tangents(&b, tiled, tile, &job, linear, first, count);
    else
      scatter_tangents(&b, tiled, tile, &job, laws.drag, first, count);
  }
  for (int v = 0; v < tile->n_owned; v++) ice_complete_row(&job, tile->first_node + v);
}

#endif
