/* Elements go through in batches that stay in the first-level cache: gathered into one array per
 * quantity, worked on with a vector lane for each element, and scattered to their vertices. */
#ifndef ICE_CPU_BATCH_H
#define ICE_CPU_BATCH_H

#include "cpu/staged_tile.h"

enum { BATCH = 64, CACHE_LINE = 64 };

typedef struct {
  double x[3][BATCH], y[3][BATCH];
} batch_vectors;

ICE_POINTWISE ice_corner_vectors get_vectors(const batch_vectors *vectors, int k) {
  return (ice_corner_vectors){{{vectors->x[0][k], vectors->x[1][k], vectors->x[2][k]}},
                              {{vectors->y[0][k], vectors->y[1][k], vectors->y[2][k]}}};
}

typedef double lanes __attribute__((vector_size(4 * sizeof(double))));

/* Turns four (x, y) pairs into four x and four y. */
ICE_POINTWISE void gather_four(const ice_vec2 *from, const ice_tile_corner *corner, double *x,
                               double *y) {
  const ice_vec2 a = from[corner[0].vertex], b = from[corner[1].vertex];
  const ice_vec2 c = from[corner[2].vertex], d = from[corner[3].vertex];
  const lanes xs = {a.x, b.x, c.x, d.x}, ys = {a.y, b.y, c.y, d.y};
  memcpy(x, &xs, sizeof xs);
  memcpy(y, &ys, sizeof ys);
}

static void gather(batch_vectors *restrict to, const ice_vec2 *from, const ice_tile_plan *plan,
                   ice_local first, int count) {
  for (int i = 0; i < 3; i++)
    for (int k = 0; k < count; k += 4)
      gather_four(from, &plan->corners[i][first + k], &to->x[i][k], &to->y[i][k]);
}

/* The part of an array over the elements that the batch after the one at `first` reads. */
ICE_POINTWISE void prefetch_next(const void *array, size_t size, const ice_tile_plan *plan,
                                 ice_local first) {
  if (first + 2 * BATCH > plan->n_elements) return;
  for (size_t at = 0; at < BATCH * size; at += CACHE_LINE)
    __builtin_prefetch((const char *)array + (first + BATCH) * size + at);
}

/* There are more of these streams than a processor follows by itself. */
ICE_POINTWISE void prefetch_next_batch(const ice_tiled *tiled, const ice_tile *tile,
                                       ice_local first) {
  prefetch_next(tiled->stiffness, sizeof(double), &tiled->plan, first);
  for (int i = 0; i < 3; i++) {
    prefetch_next(tiled->plan.corners[i], sizeof(ice_tile_corner), &tiled->plan, first);
    if (!(tile->content & ICE_HAS_DRAG)) continue;
    prefetch_next(tiled->strength[i], sizeof(double), &tiled->plan, first);
    if (tiled->limit[i]) prefetch_next(tiled->limit[i], sizeof(double), &tiled->plan, first);
  }
  if (!tiled->gamma || !(tile->content & ICE_HAS_DRAG)) return;
  prefetch_next(tiled->column_stiffness, sizeof(double), &tiled->plan, first);
  prefetch_next(tiled->gamma, sizeof(double), &tiled->plan, first);
}

ICE_POINTWISE ice_drag get_drag(const ice_tiled *tiled, ice_drag_form form, int q, ice_local first,
                                int k) {
  return (ice_drag){(tiled->strength[q] + first)[k],
                    form == ICE_DRAG_POWER ? 0 : (tiled->limit[q] + first)[k]};
}

ICE_POINTWISE ice_shear get_shear(const ice_tiled *tiled, ice_local first, int k) {
  return (ice_shear){(tiled->column_stiffness + first)[k], (tiled->gamma + first)[k]};
}

ICE_POINTWISE ice_laws constant_laws(ice_laws laws, ice_drag_form form, ice_exponent_kind m) {
  return (ice_laws){{ICE_EXPONENT_THREE, 0}, {form, {m, 0}, laws.drag.speed_floor}, true};
}

/* Calls a loop over columns, with constant laws as its first argument if ice_split_is_polynomial().
 * Others keep it scalar. */
#define WITH_COLUMN_LAWS(loop, laws, ...)                                                          \
  do {                                                                                             \
    const bool is_cubic = (laws).drag.m.kind == ICE_EXPONENT_THREE;                                \
    if (!ice_split_is_polynomial(laws))                                                            \
      loop(laws, __VA_ARGS__);                                                                     \
    else if ((laws).drag.form == ICE_DRAG_SATURATING)                                              \
      loop(constant_laws(laws, ICE_DRAG_SATURATING, ICE_EXPONENT_THREE), __VA_ARGS__);             \
    else if ((laws).drag.form == ICE_DRAG_CAPPED && is_cubic)                                      \
      loop(constant_laws(laws, ICE_DRAG_CAPPED, ICE_EXPONENT_THREE), __VA_ARGS__);                 \
    else if ((laws).drag.form == ICE_DRAG_CAPPED)                                                  \
      loop(constant_laws(laws, ICE_DRAG_CAPPED, ICE_EXPONENT_ONE), __VA_ARGS__);                   \
    else if (is_cubic)                                                                             \
      loop(constant_laws(laws, ICE_DRAG_POWER, ICE_EXPONENT_THREE), __VA_ARGS__);                  \
    else                                                                                           \
      loop(constant_laws(laws, ICE_DRAG_POWER, ICE_EXPONENT_ONE), __VA_ARGS__);                    \
  } while (0)

static void gather_exponents(double *inverse, ice_exponent uniform, const double *varying,
                             ice_local first, int count) {
  if (uniform.kind != ICE_EXPONENT_ANY) return;
  for (int k = 0; k < count; k++) inverse[k] = varying ? varying[first + k] : uniform.inverse;
}

#endif
