/* The x and y of a group of vertices, in one register. */
#ifndef ICE_CPU_PAIRS_H
#define ICE_CPU_PAIRS_H

#include "algebra/block.h"

#ifdef __AVX__
#include <immintrin.h>
enum { GROUP = 4 };
#else
enum { GROUP = 2 };
#endif

typedef float pairs __attribute__((vector_size(GROUP * sizeof(ice_vec2f)), may_alias));
typedef double whole_pair __attribute__((may_alias));

/* A block for each vertex: its xx and yy, and its yx and xy. So it multiplies without shuffles. */
typedef struct {
  pairs straight, crossed;
} blocks;

ICE_POINTWISE blocks times(blocks b, pairs x) { return (blocks){b.straight * x, b.crossed * x}; }

ICE_POINTWISE blocks add_times(blocks sum, blocks b, pairs x) {
  return (blocks){sum.straight + b.straight * x, sum.crossed + b.crossed * x};
}

/* total() turns a sum of those products into a vector. The other two take the items of an array at
 * the places at[0], at[stride] and so on, or `beyond` those in `at`. */
#ifdef __AVX__
ICE_POINTWISE pairs total(blocks sum) {
  return sum.straight + _mm256_permute_ps(sum.crossed, 0xb1);
}

ICE_POINTWISE pairs gather_pairs(const float *array, const ice_local *at, int64_t stride) {
  const whole_pair *each = (const whole_pair *)array;
  __m256d all = _mm256_broadcast_sd(each + at[0]);
  all = _mm256_blend_pd(all, _mm256_broadcast_sd(each + at[stride]), 2);
  all = _mm256_blend_pd(all, _mm256_broadcast_sd(each + at[2 * stride]), 4);
  return (pairs)_mm256_blend_pd(all, _mm256_broadcast_sd(each + at[3 * stride]), 8);
}

ICE_POINTWISE blocks gather_blocks(const float *array, const ice_local *at, int beyond) {
  const ice_motion *each = (const ice_motion *)array + beyond;
  const pairs even = _mm256_set_m128(each[at[2]], each[at[0]]);
  const pairs odd = _mm256_set_m128(each[at[3]], each[at[1]]);
  return (blocks){_mm256_shuffle_ps(even, odd, 0xcc), _mm256_shuffle_ps(even, odd, 0x99)};
}
#else
ICE_POINTWISE pairs total(blocks sum) {
  const pairs c = sum.crossed;
  return sum.straight + (pairs){c[1], c[0], c[3], c[2]};
}

ICE_POINTWISE pairs gather_pairs(const float *array, const ice_local *at, int64_t stride) {
  const ice_motion a = ice_motion_load(array, at[0], 2), b = ice_motion_load(array, at[stride], 2);
  return (pairs){a[0], a[1], b[0], b[1]};
}

ICE_POINTWISE blocks gather_blocks(const float *array, const ice_local *at, int beyond) {
  const ice_motion *each = (const ice_motion *)array + beyond, a = each[at[0]], b = each[at[1]];
  return (blocks){{a[0], a[3], b[0], b[3]}, {a[1], a[2], b[1], b[2]}};
}
#endif

#endif
