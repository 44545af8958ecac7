/* The small vectors and matrices of algebraic multigrid, in single precision.
 *
 * A vertex has two unknowns. An aggregate of vertices has three, as it can also rotate. That number
 * is a level's `size`. Arrays of three are padded to four, so that each moves in one access. */
#ifndef ICE_ALGEBRA_BLOCK_H
#define ICE_ALGEBRA_BLOCK_H

#include "base/types.h"

#include <string.h>

/* For a loop of a few turns, in which a GPU would only spend time on choosing among unrollings. */
#ifdef __CUDA_ARCH__
#define ICE_NO_UNROLL _Pragma("unroll 1")
#else
#define ICE_NO_UNROLL
#endif

/* For scattered accesses that a CPU cannot foresee. A GPU has other threads to get on with. */
#ifdef __CUDACC__
#define ICE_PREFETCH(address)
#else
#define ICE_PREFETCH(address) __builtin_prefetch(address)
#endif

/* Units that bring couplings near 1, since in SI their products would overflow a float. */
#define ICE_COUPLING_UNIT 0x1p56 /* [N s m^-1] */
#define ICE_LEVER_UNIT 0x1p13    /* [m] */

/* A velocity and a rate of rotation, or a force and a torque. A CPU holds it in one register. */
enum { ICE_X, ICE_Y, ICE_ROTATION, ICE_PADDING };
#ifdef __CUDACC__
struct __align__(16) ice_motion {
  float part[4];
  __host__ __device__ float &operator[](int i) { return part[i]; }
  __host__ __device__ float operator[](int i) const { return part[i]; }
};
#else
typedef float ice_motion __attribute__((vector_size(16), may_alias));
#endif

/* Four of the eight parts of two motions. From a list of them, GCC would move each on its own. */
#if defined(__CUDACC__)
#define ICE_PART_OF(a, b, i) ((i) < 4 ? (a)[(i) % 4] : (b)[(i) % 4])
#define ICE_SHUFFLE(a, b, i, j, k, l)                                                              \
  ice_motion {                                                                                     \
    ICE_PART_OF(a, b, i), ICE_PART_OF(a, b, j), ICE_PART_OF(a, b, k), ICE_PART_OF(a, b, l)         \
  }
#elif defined(__clang__)
#define ICE_SHUFFLE __builtin_shufflevector
#else
#define ICE_SHUFFLE(a, b, ...)                                                                     \
  __builtin_shuffle(a, b, (int __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

typedef struct {
  ice_motion column[3];
} ice_block;

ICE_POINTWISE size_t ice_motion_bytes(int size) {
  return size == 2 ? sizeof(ice_vec2f) : sizeof(ice_motion);
}

ICE_POINTWISE ice_motion ice_no_motion(void) {
  const ice_motion none = {0, 0, 0, 0};
  return none;
}

ICE_POINTWISE ice_motion ice_motion_load(const float *array, int64_t index, int size) {
  if (size == 3) return ((const ice_motion *)array)[index];
#ifdef __CUDACC__
  const ice_vec2f pair = ((const ice_vec2f *)array)[index];
  return {pair.x, pair.y, 0, 0};
#else
  uint64_t pair = 0;
  memcpy(&pair, array + 2 * index, sizeof pair);
  return (ice_motion)(uint64_t __attribute__((vector_size(16)))){pair, 0};
#endif
}

ICE_POINTWISE void ice_motion_store(float *array, int64_t index, int size, ice_motion motion) {
  const ice_vec2f pair = {motion[ICE_X], motion[ICE_Y]};
  if (size == 3)
    ((ice_motion *)array)[index] = motion;
  else
    ((ice_vec2f *)array)[index] = pair;
}

/* a + factor * b */
ICE_POINTWISE ice_motion ice_motion_add(ice_motion a, float factor, ice_motion b) {
#ifdef __CUDACC__
  for (int i = 0; i < ICE_PADDING; i++) a[i] += factor * b[i];
  return a;
#else
  return a + factor * b;
#endif
}

ICE_POINTWISE float ice_motion_dot(ice_motion a, ice_motion b, int size) {
  return size == 2 ? a[ICE_X] * b[ICE_X] + a[ICE_Y] * b[ICE_Y]
                   : a[ICE_X] * b[ICE_X] + a[ICE_Y] * b[ICE_Y] + a[ICE_ROTATION] * b[ICE_ROTATION];
}

ICE_POINTWISE ice_block ice_no_block(void) {
  const ice_block none = {{ice_no_motion(), ice_no_motion(), ice_no_motion()}};
  return none;
}

ICE_POINTWISE ice_block ice_block_load(const float *array, int64_t index, int height, int width) {
  if (width == 2) { /* one access will do */
    const ice_motion all = ((const ice_motion *)array)[index], none = ice_no_motion();
    const ice_block square = {
        {ICE_SHUFFLE(all, none, 0, 1, 4, 5), ICE_SHUFFLE(all, none, 2, 3, 6, 7), none}};
    return square;
  }
  ice_block block;
  ICE_UNROLL
  for (int c = 0; c < 3; c++) block.column[c] = ice_motion_load(array, 3 * index + c, height);
  return block;
}

ICE_POINTWISE void ice_block_store(float *array, int64_t index, int height, int width,
                                   ice_block block) {
  if (width == 2) {
    ((ice_motion *)array)[index] = ICE_SHUFFLE(block.column[0], block.column[1], 0, 1, 4, 5);
    return;
  }
  ICE_UNROLL
  for (int c = 0; c < 3; c++) ice_motion_store(array, 3 * index + c, height, block.column[c]);
}

/* a + factor * b */
ICE_POINTWISE ice_block ice_block_add(ice_block a, float factor, ice_block b) {
  ICE_UNROLL
  for (int c = 0; c < 3; c++) a.column[c] = ice_motion_add(a.column[c], factor, b.column[c]);
  return a;
}

/* sum + block * x */
ICE_POINTWISE ice_motion ice_block_apply(ice_motion sum, ice_block block, ice_motion x, int width) {
  sum = ice_motion_add(ice_motion_add(sum, x[ICE_X], block.column[0]), x[ICE_Y], block.column[1]);
  return width == 2 ? sum : ice_motion_add(sum, x[ICE_ROTATION], block.column[2]);
}

/* sum + left * right, where `inner` is the width of the one and the height of the other. */
ICE_POINTWISE ice_block ice_block_multiply(ice_block sum, ice_block left, ice_block right,
                                           int inner) {
  ICE_UNROLL
  for (int c = 0; c < 3; c++)
    sum.column[c] = ice_block_apply(sum.column[c], left, right.column[c], inner);
  return sum;
}

ICE_POINTWISE ice_block ice_block_transpose(ice_block block) {
  const ice_motion low = ICE_SHUFFLE(block.column[0], block.column[1], 0, 4, 1, 5);
  const ice_motion high = ICE_SHUFFLE(block.column[0], block.column[1], 2, 6, 3, 7);
  const ice_motion last = ICE_SHUFFLE(block.column[2], ice_no_motion(), 0, 4, 1, 5);
  const ice_motion corner = ICE_SHUFFLE(block.column[2], ice_no_motion(), 2, 6, 3, 7);
  const ice_block flipped = {{ICE_SHUFFLE(low, last, 0, 1, 4, 5),
                              ICE_SHUFFLE(low, last, 2, 3, 6, 7),
                              ICE_SHUFFLE(high, corner, 0, 1, 4, 5)}};
  return flipped;
}

/* The inverse of a pivot, or 0 if what elimination has left of the diagonal is only rounding. */
ICE_POINTWISE double ice_pivot_inverse(double pivot, double diagonal) {
  return pivot > 2e-6 * diagonal && pivot > 1e-30 ? 1 / pivot : 0;
}

/* The pseudo-inverse of a symmetric block of a vertex. That has rank 1 on a free-slip wall, and 0
 * under a Dirichlet condition, so its inverse moves the vertex only as it is free to. */
ICE_POINTWISE ice_block ice_vertex_block_invert(ice_block block) {
  const double xx = block.column[0][ICE_X], xy = block.column[1][ICE_X],
               yy = block.column[1][ICE_Y];
  const double trace = xx + yy, determinant = xx * yy - xy * xy;
  const bool is_regular = determinant > 2e-6 * trace * trace;
  const double scale = trace > 1e-30 ? 1 / (is_regular ? determinant : trace * trace) : 0;
  const float across = (float)(scale * (is_regular ? -xy : xy));
  const ice_block inverse = {{{(float)(scale * (is_regular ? yy : xx)), across, 0, 0},
                              {across, (float)(scale * (is_regular ? xx : yy)), 0, 0},
                              ice_no_motion()}};
  return inverse;
}

/* Of a symmetric block of an aggregate, by its LDL factors. An unknown that adds no stiffness of
 * its own is left out: the aggregate may lie on a wall, or be too small to rotate. */
ICE_POINTWISE ice_block ice_block_invert(ice_block block) {
  const double xx = block.column[0][ICE_X], xy = block.column[1][ICE_X],
               yy = block.column[1][ICE_Y];
  const double xt = block.column[2][ICE_X], yt = block.column[2][ICE_Y],
               tt = block.column[2][ICE_ROTATION];
  const double d0 = ice_pivot_inverse(xx, xx + yy), l10 = xy * d0, l20 = xt * d0;
  const double d1 = ice_pivot_inverse(yy - l10 * xy, xx + yy), l21 = (yt - l20 * xy) * d1;
  const double d2 = ice_pivot_inverse(tt - l20 * xt - l21 * (yt - l20 * xy), tt);
  const double m20 = l21 * l10 - l20;
  const float ixy = (float)(-l10 * d1 - m20 * l21 * d2), ixt = (float)(m20 * d2);
  const float iyt = (float)(-l21 * d2);
  const ice_block inverse = {{{(float)(d0 + l10 * l10 * d1 + m20 * m20 * d2), ixy, ixt, 0},
                              {ixy, (float)(d1 + l21 * l21 * d2), iyt, 0},
                              {ixt, iyt, (float)d2, 0}}};
  return inverse;
}

#endif
