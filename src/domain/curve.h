/* The loops that put vertices in the order of a Hilbert curve. */
#ifndef ICE_DOMAIN_CURVE_H
#define ICE_DOMAIN_CURVE_H

#include "base/types.h"

/* The curve visits 2^22 cells a side, which over all of Antarctica are about a metre wide. */
enum { ICE_CURVE_LEVELS = 22, ICE_CURVE_KEY_BITS = 2 * ICE_CURVE_LEVELS };

typedef struct {
  const double *x, *y; /* [m] */
  ice_vec2 least;      /* of those */
  double cells_per_metre;
  uint64_t *keys;
  const ice_local *order; /* of the keys, once they are sorted */
  ice_global first;       /* the position of the least of them */
  ice_global *position;
} ice_curve;

/* How far along the curve a vertex's cell lies. At each level the quadrant gives two bits, and
 * turns or mirrors the frame for the levels below. */
ICE_POINTWISE void ice_key_vertex(const ice_curve *job, ice_local v) {
  const uint32_t x = (uint32_t)((job->x[v] - job->least.x) * job->cells_per_metre);
  const uint32_t y = (uint32_t)((job->y[v] - job->least.y) * job->cells_per_metre);
  uint64_t key = 0;
  uint32_t swapped = 0, mirrored = 0;
  for (int level = ICE_CURVE_LEVELS - 1; level >= 0; level--) {
    const uint32_t x_bit = x >> level & 1, differ = (x ^ y) >> level & 1;
    const uint32_t right = x_bit ^ (differ & swapped) ^ mirrored, lower = right ^ differ ^ 1;
    key = key << 2 | right << 1 | differ;
    mirrored ^= right & lower;
    swapped ^= lower;
  }
  job->keys[v] = key;
}

ICE_POINTWISE void ice_position_key(const ice_curve *job, ice_local i) {
  job->position[job->order[i]] = job->first + i;
}

#endif
