/* A sweep of a tile. Each loop is compiled for every constant choice of law, since a branch would
 * keep it scalar. */
#ifndef ICE_CPU_VECTOR_SWEEP_H
#define ICE_CPU_VECTOR_SWEEP_H

#include "cpu/batch.h"

typedef struct {
  batch_vectors position, velocity, force;
  float bound_x[3][BATCH], bound_y[3][BATCH];
  double inverse[BATCH]; /* of the exponent of the law at hand */
} batch;

ICE_POINTWISE ice_resistance get_resistance(const batch *b, int k) {
  return (ice_resistance){get_vectors(&b->force, k),
                          {b->bound_x[0][k], b->bound_x[1][k], b->bound_x[2][k]},
                          {b->bound_y[0][k], b->bound_y[1][k], b->bound_y[2][k]}};
}

ICE_POINTWISE void put_resistance(batch *b, int k, ice_resistance resistance) {
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    b->force.x[i][k] = resistance.force.x.at[i];
    b->force.y[i][k] = resistance.force.y.at[i];
    b->bound_x[i][k] = resistance.bound_x[i];
    b->bound_y[i][k] = resistance.bound_y[i];
  }
}

ICE_POINTWISE void membrane_loop(batch *restrict b, const ice_tiled *tiled, ice_local first,
                                 int count, ice_exponent_kind kind) {
  const double *stiffness = tiled->stiffness + first;
  const double floor = tiled->glacier.physics.strain_rate_floor;
  for (int k = 0; k < count; k++) {
    const ice_exponent n = {kind, kind == ICE_EXPONENT_ANY ? b->inverse[k] : 0};
    put_resistance(b, k,
                   ice_membrane_resistance(ice_triangle_shape(get_vectors(&b->position, k)),
                                           get_vectors(&b->velocity, k), stiffness[k], n, floor));
  }
}

static void set_membrane(batch *restrict b, const ice_tiled *tiled, ice_exponent n, ice_local first,
                         int count) {
  gather_exponents(b->inverse, n, tiled->inverse_n, first, count);
  switch (n.kind) {
  case ICE_EXPONENT_ONE: membrane_loop(b, tiled, first, count, ICE_EXPONENT_ONE); break;
  case ICE_EXPONENT_THREE: membrane_loop(b, tiled, first, count, ICE_EXPONENT_THREE); break;
  default: membrane_loop(b, tiled, first, count, ICE_EXPONENT_ANY);
  }
}

ICE_POINTWISE void drag_loop(batch *restrict b, const ice_tiled *tiled, ice_local first, int count,
                             ice_drag_form form, ice_exponent_kind kind) {
  const double floor = tiled->glacier.physics.speed_floor;
  for (int k = 0; k < count; k++) {
    const ice_drag_law law = {form, {kind, kind == ICE_EXPONENT_ANY ? b->inverse[k] : 0}, floor};
    ice_resistance resistance = get_resistance(b, k);
    ice_drag drag[3];
    ICE_UNROLL
    for (int q = 0; q < 3; q++) drag[q] = get_drag(tiled, form, q, first, k);
    ice_add_whole_drag(&resistance, law, drag, get_vectors(&b->velocity, k));
    put_resistance(b, k, resistance);
  }
}

ICE_POINTWISE void drag_of_form(batch *restrict b, const ice_tiled *tiled, ice_local first,
                                int count, ice_drag_form form, ice_exponent_kind kind) {
  switch (kind) {
  case ICE_EXPONENT_ONE: drag_loop(b, tiled, first, count, form, ICE_EXPONENT_ONE); break;
  case ICE_EXPONENT_THREE: drag_loop(b, tiled, first, count, form, ICE_EXPONENT_THREE); break;
  default: drag_loop(b, tiled, first, count, form, ICE_EXPONENT_ANY);
  }
}

static void add_drag(batch *restrict b, const ice_tiled *tiled, ice_drag_law law, ice_local first,
                     int count) {
  gather_exponents(b->inverse, law.m, tiled->inverse_m, first, count);
  switch (law.form) {
  case ICE_DRAG_POWER: drag_of_form(b, tiled, first, count, ICE_DRAG_POWER, law.m.kind); break;
  case ICE_DRAG_CAPPED: drag_of_form(b, tiled, first, count, ICE_DRAG_CAPPED, law.m.kind); break;
  default: drag_of_form(b, tiled, first, count, ICE_DRAG_SATURATING, law.m.kind);
  }
}

ICE_POINTWISE void shear_loop(ice_laws given, batch *restrict b, const ice_tiled *tiled,
                              ice_local first, int count) {
  const double floor = tiled->glacier.physics.strain_rate_floor;
  for (int k = 0; k < count; k++) {
    const ice_laws laws = ice_laws_at(tiled, given, first + k);
    const ice_corner_vectors velocity = get_vectors(&b->velocity, k);
    const ice_shape shape = ice_triangle_shape(get_vectors(&b->position, k));
    ice_resistance resistance = get_resistance(b, k);
    ice_drag drag[3];
    ICE_UNROLL
    for (int q = 0; q < 3; q++) drag[q] = get_drag(tiled, laws.drag.form, q, first, k);
    ice_add_whole_shear(&resistance, laws, get_shear(tiled, first, k), drag,
                        ice_strain_of(shape, velocity, laws.n, floor), velocity);
    put_resistance(b, k, resistance);
  }
}

static __attribute__((noinline)) void add_shear(batch *restrict b, const ice_tiled *tiled,
                                                ice_laws laws, ice_local first, int count) {
  WITH_COLUMN_LAWS(shear_loop, laws, b, tiled, first, count);
}

static void scatter(const batch *restrict b, const ice_tile_plan *plan,
                    ice_balance *restrict balance, ice_local first, int count) {
  for (int k = 0; k < count; k++) {
    const ice_resistance resistance = get_resistance(b, k);
    ICE_UNROLL
    for (int i = 0; i < 3; i++)
      ice_balance_add(&balance[plan->corners[i][first + k].vertex], &resistance, i);
  }
}

static void add_elements(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged) {
  const ice_laws laws = ice_laws_of(&tiled->glacier);
  const bool has_drag = tile->content & ICE_HAS_DRAG;
  _Alignas(64) batch b;
  for (int done = 0; done < tile->n_elements; done += BATCH) {
    const ice_local first = tile->first_element + done;
    const int count = (int)ice_min(BATCH, tile->n_elements - done);
    /* The plan pads each tile, so whole vectors can be computed; the extra lanes are dropped. */
    const int padded = (count + ICE_ELEMENT_ALIGN - 1) & -ICE_ELEMENT_ALIGN;
    prefetch_next_batch(tiled, tile, first);
    gather(&b.position, staged.position, &tiled->plan, first, padded);
    gather(&b.velocity, staged.velocity, &tiled->plan, first, padded);
    set_membrane(&b, tiled, laws.n, first, padded);
    if (has_drag && laws.shears) add_shear(&b, tiled, laws, first, padded);
    if (has_drag && !laws.shears) add_drag(&b, tiled, laws.drag, first, padded);
    scatter(&b, &tiled->plan, staged.balance, first, count);
  }
}

ICE_POINTWISE void relax_loop(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                              const ice_sweep *sweep, double *sums) {
  const ice_sweep own = *sweep; /* a copy, which the compiler knows that no store can change */
  const ice_local first = tile->first_node;
  const int count = tile->n_owned;
  for (int v = 0; v < count; v++)
    ice_relax_vertex(&own, first + v, staged.velocity[v], ice_last_step(&own, first + v, sums),
                     staged.balance[v], tiled->constraint[first + v], tiled->directions, sums);
}

static void relax(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                  const ice_sweep *sweep, double *sums) {
  if (sums)
    relax_loop(tiled, tile, staged, sweep, sums);
  else
    relax_loop(tiled, tile, staged, sweep, NULL);
}

#endif
