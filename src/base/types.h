/* Index types, and the markers for code that is compiled for both host and GPU. */
#ifndef ICE_BASE_TYPES_H
#define ICE_BASE_TYPES_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t ice_global; /* a vertex or triangle of the whole mesh, numbered from 0 */
typedef int32_t ice_local;  /* a vertex or triangle among those that one rank holds */

/* Inlined by force, so that constant arguments select a specialised, vectorisable body. */
#ifdef __CUDACC__
#define ICE_POINTWISE static __forceinline__ __host__ __device__
#else
#define ICE_POINTWISE static inline __attribute__((always_inline))
#endif

/* For what few vertices need. It is kept out of line, so that the rest do not pay for its
 * registers. */
#ifdef __CUDACC__
#define ICE_SELDOM inline __noinline__ __host__ __device__
#else
#define ICE_SELDOM static __attribute__((noinline, unused))
#endif

#if defined(__CUDA_ARCH__)
#define ICE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ICE_UNROLL
#else
#define ICE_UNROLL _Pragma("GCC unroll 16")
#endif

#define ICE_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define ICE_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Aligned so that a GPU moves each in one access. */
typedef struct __attribute__((aligned(16))) {
  double x, y;
} ice_vec2;

typedef struct __attribute__((aligned(8))) {
  float x, y;
} ice_vec2f;

ICE_POINTWISE ice_vec2 ice_vec2_add(ice_vec2 a, ice_vec2 b) {
  const ice_vec2 sum = {a.x + b.x, a.y + b.y};
  return sum;
}

/* On a CPU fmin() and fmax() are calls, for the sake of NaNs. These give `b` if either is one. */
ICE_POINTWISE double ice_lesser(double a, double b) { return a < b ? a : b; }
ICE_POINTWISE double ice_greater(double a, double b) { return a > b ? a : b; }

/* Starts something on its way into a GPU's second-level cache. */
ICE_POINTWISE void ice_expect(const void *memory) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(memory));
#else
  (void)memory;
#endif
}

ICE_POINTWISE int64_t ice_min(int64_t a, int64_t b) { return a < b ? a : b; }
ICE_POINTWISE int64_t ice_max(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
