/* The rows of the Jacobian that a tile owns. Each loop is compiled for every constant choice of
 * law, since a branch would keep it scalar. */
#ifndef ICE_CPU_VECTOR_JACOBIAN_H
#define ICE_CPU_VECTOR_JACOBIAN_H

#include "cpu/batch.h"
#include "cpu/pairs.h"

/* The parts of an ice_tangent: four for each side, in the order of a block, and three of drag for
 * each corner. */
enum { SIDE_PARTS = 12, TANGENT_PARTS = SIDE_PARTS + 9 };

typedef struct {
  batch_vectors position, velocity, before;
  double inverse[BATCH]; /* of the exponent of the law at hand */
  float duals[ICE_DUALS][BATCH];
  double tangent[TANGENT_PARTS][BATCH];
  double skew[3][BATCH];                                             /* only if the ice shears */
  _Alignas(ice_motion) float side[3][4 * BATCH], drag[3][4 * BATCH]; /* as blocks of the matrix */
} tangent_batch;

ICE_POINTWISE ice_tangent get_tangent(const tangent_batch *b, int k) {
  ice_tangent t;
  ICE_UNROLL
  for (int64_t i = 0; i < 3; i++) {
    const double(*side)[BATCH] = b->tangent + 4 * i,
          (*drag)[BATCH] = b->tangent + SIDE_PARTS + 3 * i;
    t.to_next[i] = (ice_coupling){side[0][k], side[2][k], side[1][k], side[3][k]};
    t.drag[i] = (ice_tensor){drag[0][k], drag[1][k], drag[2][k]};
    t.skew[i] = 0;
  }
  return t;
}

ICE_POINTWISE void put_tangent(tangent_batch *b, int k, ice_tangent t) {
  ICE_UNROLL
  for (int64_t i = 0; i < 3; i++) {
    double(*side)[BATCH] = b->tangent + 4 * i, (*drag)[BATCH] = b->tangent + SIDE_PARTS + 3 * i;
    side[0][k] = t.to_next[i].xx, side[1][k] = t.to_next[i].yx;
    side[2][k] = t.to_next[i].xy, side[3][k] = t.to_next[i].yy;
    drag[0][k] = t.drag[i].xx, drag[1][k] = t.drag[i].yy, drag[2][k] = t.drag[i].xy;
  }
}

ICE_POINTWISE ice_iterates get_iterates(const tangent_batch *b, int k, bool is_first) {
  return (ice_iterates){get_vectors(&b->velocity, k), get_vectors(&b->before, k), is_first};
}

ICE_POINTWISE void membrane_tangent_loop(tangent_batch *restrict b, const ice_tiled *tiled,
                                         ice_local first, int count, ice_exponent_kind kind,
                                         bool is_first) {
  const double *stiffness = tiled->stiffness + first;
  const double floor = tiled->glacier.physics.strain_rate_floor;
  for (int k = 0; k < count; k++) {
    const ice_exponent n = {kind, kind == ICE_EXPONENT_ANY ? b->inverse[k] : 0};
    const ice_iterates velocity = get_iterates(b, k, is_first);
    ice_tensor dual = {b->duals[0][k], b->duals[1][k], b->duals[2][k]};
    put_tangent(b, k,
                ice_membrane_tangent(ice_triangle_shape(get_vectors(&b->position, k)), &velocity,
                                     stiffness[k], n, floor, &dual));
    b->duals[0][k] = (float)dual.xx, b->duals[1][k] = (float)dual.yy;
    b->duals[2][k] = (float)dual.xy;
  }
}

ICE_POINTWISE void membrane_tangents_at(tangent_batch *restrict b, const ice_tiled *tiled,
                                        ice_exponent_kind kind, ice_local first, int count,
                                        bool is_first) {
  switch (kind) {
  case ICE_EXPONENT_ONE:
    membrane_tangent_loop(b, tiled, first, count, ICE_EXPONENT_ONE, is_first);
    break;
  case ICE_EXPONENT_THREE:
    membrane_tangent_loop(b, tiled, first, count, ICE_EXPONENT_THREE, is_first);
    break;
  default: membrane_tangent_loop(b, tiled, first, count, ICE_EXPONENT_ANY, is_first);
  }
}

static void set_membrane_tangents(tangent_batch *restrict b, const ice_tiled *tiled, ice_exponent n,
                                  bool is_first, ice_local first, int count) {
  gather_exponents(b->inverse, n, tiled->inverse_n, first, count);
  if (is_first)
    membrane_tangents_at(b, tiled, n.kind, first, count, true);
  else
    membrane_tangents_at(b, tiled, n.kind, first, count, false);
}

ICE_POINTWISE void drag_tangent_loop(tangent_batch *restrict b, const ice_tiled *tiled,
                                     ice_local first, int count, ice_drag_form form,
                                     ice_exponent_kind kind, bool is_first) {
  const double floor = tiled->glacier.physics.speed_floor;
  for (int k = 0; k < count; k++) {
    const ice_drag_law law = {form, {kind, kind == ICE_EXPONENT_ANY ? b->inverse[k] : 0}, floor};
    const ice_iterates velocity = get_iterates(b, k, is_first);
    ice_tangent tangent = get_tangent(b, k);
    ICE_UNROLL
    for (int q = 0; q < 3; q++) {
      const ice_drag drag = get_drag(tiled, form, q, first, k);
      float *x = b->duals[ICE_STRESS_DUALS + 2 * q], *y = b->duals[ICE_STRESS_DUALS + 2 * q + 1];
      ice_vec2 dual = {0, 0};
      if (!ice_drag_is_linear(law)) dual = (ice_vec2){x[k], y[k]};
      ice_add_drag_tangent(&tangent, law, drag, ice_quadrature_point(q), &velocity, &dual);
      if (ice_drag_is_linear(law)) continue;
      /* Without drag it stays, as it does for the same face in a tile that has no drag at all. */
      x[k] = drag.strength != 0 ? (float)dual.x : x[k];
      y[k] = drag.strength != 0 ? (float)dual.y : y[k];
    }
    put_tangent(b, k, tangent);
  }
}

ICE_POINTWISE void drag_tangents_of_form(tangent_batch *restrict b, const ice_tiled *tiled,
                                         ice_local first, int count, ice_drag_form form,
                                         ice_exponent_kind kind, bool is_first) {
  if (is_first) /* once in a solve, which is not worth more code */
    drag_tangent_loop(b, tiled, first, count, form, kind, true);
  else if (kind == ICE_EXPONENT_THREE)
    drag_tangent_loop(b, tiled, first, count, form, ICE_EXPONENT_THREE, false);
  else
    drag_tangent_loop(b, tiled, first, count, form, ICE_EXPONENT_ANY, false);
}

static void add_drag_tangents(tangent_batch *restrict b, const ice_tiled *tiled, ice_drag_law law,
                              bool is_first, ice_local first, int count) {
  if (ice_drag_is_linear(law)) {
    drag_tangent_loop(b, tiled, first, count, ICE_DRAG_POWER, ICE_EXPONENT_ONE, false);
    return;
  }
  const ice_exponent any = {ICE_EXPONENT_ANY, ice_exponent_inverse(law.m)};
  gather_exponents(b->inverse, law.m.kind == ICE_EXPONENT_THREE ? law.m : any, tiled->inverse_m,
                   first, count);
  switch (law.form) {
  case ICE_DRAG_POWER:
    drag_tangents_of_form(b, tiled, first, count, ICE_DRAG_POWER, law.m.kind, is_first);
    break;
  case ICE_DRAG_CAPPED:
    drag_tangents_of_form(b, tiled, first, count, ICE_DRAG_CAPPED, law.m.kind, is_first);
    break;
  default: drag_tangents_of_form(b, tiled, first, count, ICE_DRAG_SATURATING, law.m.kind, is_first);
  }
}

ICE_POINTWISE ice_tensor get_stress_dual(const tangent_batch *b, int k) {
  return (ice_tensor){b->duals[0][k], b->duals[1][k], b->duals[2][k]};
}

/* No triangle has both whole columns and pieces, so each sets the skew only once. */
ICE_POINTWISE void put_skew_tangent(tangent_batch *b, int k, ice_tangent tangent) {
  put_tangent(b, k, tangent);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) b->skew[i][k] = tangent.skew[i];
}

ICE_POINTWISE void shear_tangent_loop(ice_laws given, tangent_batch *restrict b,
                                      const ice_tiled *tiled, bool is_first, ice_local first,
                                      int count) {
  const double floor = tiled->glacier.physics.strain_rate_floor;
  for (int k = 0; k < count; k++) {
    const ice_laws laws = ice_laws_at(tiled, given, first + k);
    const ice_iterates velocity = get_iterates(b, k, is_first);
    const ice_shape shape = ice_triangle_shape(get_vectors(&b->position, k));
    ice_tangent tangent = get_tangent(b, k);
    ice_drag drag[3];
    ice_vec2 duals[3];
    ICE_UNROLL
    for (int q = 0; q < 3; q++) {
      drag[q] = get_drag(tiled, laws.drag.form, q, first, k);
      duals[q].x = b->duals[ICE_STRESS_DUALS + 2 * q][k];
      duals[q].y = b->duals[ICE_STRESS_DUALS + 2 * q + 1][k];
    }
    ice_add_whole_shear_tangent(&tangent, laws, get_shear(tiled, first, k), drag,
                                ice_strain_of(shape, velocity.now, laws.n, floor), &velocity,
                                get_stress_dual(b, k), duals);
    ICE_UNROLL
    for (int q = 0; q < 3; q++) {
      b->duals[ICE_STRESS_DUALS + 2 * q][k] = (float)duals[q].x;
      b->duals[ICE_STRESS_DUALS + 2 * q + 1][k] = (float)duals[q].y;
    }
    put_skew_tangent(b, k, tangent);
  }
}

static __attribute__((noinline)) void add_shear_tangents(tangent_batch *restrict b,
                                                         const ice_tiled *tiled, ice_laws laws,
                                                         bool is_first, ice_local first,
                                                         int count) {
  if (is_first)
    WITH_COLUMN_LAWS(shear_tangent_loop, laws, b, tiled, true, first, count);
  else
    WITH_COLUMN_LAWS(shear_tangent_loop, laws, b, tiled, false, first, count);
}

static void add_piecewise_tangents(tangent_batch *b, const ice_tiled *tiled, const ice_tile *tile,
                                   bool is_first, ice_local first, int count) {
  for (int k = 0; k < count; k++) {
    const ice_element element = ice_tile_element(&tiled->plan, tile, first + k);
    if (!ice_drag_is_piecewise(&tiled->glacier, element)) continue;
    const ice_iterates velocity = get_iterates(b, k, is_first);
    const ice_shape shape = ice_triangle_shape(get_vectors(&b->position, k));
    ice_tangent tangent = get_tangent(b, k);
    if (ice_shears(&tiled->glacier.physics))
      tangent = ice_with_columns(tangent, &tiled->glacier, element, shape, velocity,
                                 get_stress_dual(b, k));
    else
      ice_add_piecewise_tangent(&tangent, &tiled->glacier, element, shape, &velocity);
    put_skew_tangent(b, k, tangent);
  }
}

/* The entry with this column, in a row that begins at `first` and has it. */
ICE_POINTWISE ice_local find_entry(const ice_local *columns, ice_local first, ice_local column) {
#ifdef __AVX2__
  const __m256i next = _mm256_loadu_si256((const __m256i *)(columns + first + 1));
  const int found = _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(next, _mm256_set1_epi32(column)));
  if (found) return first + 1 + __builtin_ctz(found);
#endif
  while (columns[first] != column) first++;
  return first;
}

/* From the four arrays of their parts. */
ICE_POINTWISE void make_blocks(float *restrict to, const double *xx, const double *yx,
                               const double *xy, const double *yy, int count) {
  const double unit = 1 / ICE_COUPLING_UNIT;
  for (int64_t k = 0; k < count; k++) {
    to[4 * k] = (float)(unit * xx[k]), to[4 * k + 1] = (float)(unit * yx[k]);
    to[4 * k + 2] = (float)(unit * xy[k]), to[4 * k + 3] = (float)(unit * yy[k]);
  }
}

static void add_skew(tangent_batch *restrict b, int i, int count) {
  for (int64_t k = 0; k < count; k++) {
    const float skew = (float)(b->skew[i][k] / ICE_COUPLING_UNIT);
    b->drag[i][4 * k + 1] -= skew, b->drag[i][4 * k + 2] += skew;
  }
}

static void scatter_tangents(tangent_batch *restrict b, const ice_tile_plan *plan,
                             const ice_tile *tile, const ice_local *node_of,
                             const ice_jacobian *job, bool shears, ice_local first, int count) {
  const bool has_drag = tile->content & (ICE_HAS_DRAG | ICE_HAS_PIECES);
  for (int64_t i = 0; i < 3; i++) {
    double(*side)[BATCH] = b->tangent + 4 * i, (*drag)[BATCH] = b->tangent + SIDE_PARTS + 3 * i;
    make_blocks(b->side[i], side[0], side[1], side[2], side[3], count);
    if (has_drag) make_blocks(b->drag[i], drag[0], drag[2], drag[2], drag[1], count);
    if (has_drag && shears) add_skew(b, (int)i, count);
  }
  const ice_local *start = job->matrix.start, *columns = job->matrix.column;
  ice_motion *values = (ice_motion *)job->matrix.value, *row_sums = (ice_motion *)job->row_sums;
  const int n_owned = tile->n_owned;
  for (int i = 0; i < 3; i++) {
    const ice_tile_corner *own = plan->corners[i] + first,
                          *next = plan->corners[(i + 1) % 3] + first;
    const ice_tile_corner *last = plan->corners[(i + 2) % 3] + first;
    const ice_motion *forward = (ice_motion *)b->side[i],
                     *back = (ice_motion *)b->side[(i + 2) % 3];
    for (int k = 0; k < count; k++) {
      if (own[k].vertex >= n_owned) continue;
      const ice_local row = node_of[own[k].vertex];
      const ice_local to_next = find_entry(columns, start[row], node_of[next[k].vertex]);
      const ice_local to_last = find_entry(columns, start[row], node_of[last[k].vertex]);
      values[to_next] += forward[k];
      values[to_last] += ICE_SHUFFLE(back[k], back[k], 0, 2, 1, 3);
      if (has_drag) row_sums[row] += ((ice_motion *)b->drag[i])[k];
    }
  }
}

static void assemble(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                     const ice_jacobian *given) {
  const ice_jacobian job = *given;
  const ice_laws laws = ice_laws_of(&tiled->glacier);
  const bool has_drag = tile->content & ICE_HAS_DRAG;
  const int n_duals = has_drag ? ice_dual_count(laws) : ICE_STRESS_DUALS;
  const ice_local *start = job.matrix.start + tile->first_node;
  for (ice_local e = start[0]; e < start[tile->n_owned]; e += CACHE_LINE / sizeof(ice_local))
    __builtin_prefetch(job.matrix.column + e, 0, 2);
  for (int v = 0; v < tile->n_owned + tile->n_halo; v++)
    staged.node[v] = ice_tile_node(&tiled->plan, tile, v);
  ice_clear_rows(&job, tile->first_node, tile->first_node + tile->n_owned);
  _Alignas(64) tangent_batch b;
  for (int done = 0; done < tile->n_elements && tile->content & ICE_HAS_ICE; done += BATCH) {
    const ice_local first = tile->first_element + done;
    const int count = (int)ice_min(BATCH, tile->n_elements - done);
    /* Whole vectors, so that a face gets the same duals in each tile that has it. */
    const int padded = (count + ICE_ELEMENT_ALIGN - 1) & -ICE_ELEMENT_ALIGN;
    prefetch_next_batch(tiled, tile, first);
    for (int i = 0; i < n_duals; i++)
      prefetch_next(job.duals[i], sizeof(float), &tiled->plan, first);
    gather(&b.position, staged.position, &tiled->plan, first, padded);
    gather(&b.velocity, staged.velocity, &tiled->plan, first, padded);
    gather(&b.before, staged.before, &tiled->plan, first, padded);
    for (int i = 0; i < n_duals; i++)
      memcpy(b.duals[i], job.duals[i] + first, padded * sizeof(float));
    set_membrane_tangents(&b, tiled, laws.n, job.is_first, first, padded);
    if (has_drag && laws.shears) add_shear_tangents(&b, tiled, laws, job.is_first, first, padded);
    if (!has_drag && laws.shears) memset(b.skew, 0, sizeof b.skew);
    if (has_drag && !laws.shears)
      add_drag_tangents(&b, tiled, laws.drag, job.is_first, first, padded);
    if (tile->content & ICE_HAS_PIECES)
      add_piecewise_tangents(&b, tiled, tile, job.is_first, first, count);
    for (int i = 0; i < n_duals; i++)
      memcpy(job.duals[i] + first, b.duals[i], count * sizeof(float));
    scatter_tangents(&b, &tiled->plan, tile, staged.node, &job, laws.shears, first, count);
  }
  for (int v = 0; v < tile->n_owned; v++) ice_complete_row(&job, tile->first_node + v);
}

#endif
