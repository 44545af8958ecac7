/* Reproducible sums of doubles, without rounding, so that the order of the terms cannot matter.
 *
 * A sum is a superaccumulator: a fixed-point number that spans the whole range of a double, in
 * digits of 32 bits. Each digit is kept in 64, which leaves room for 2^31 terms before a carry is
 * due. Adding is integer addition, so threads can use atomics and ranks can add their sums digit by
 * digit. */
#ifndef ICE_BASE_EXACT_SUM_H
#define ICE_BASE_EXACT_SUM_H

#include "base/types.h"

#include <math.h>
#include <string.h>

enum {
  ICE_SUM_NOT_FINITE = 67, /* after the digits: a count of the terms that were infinite or NaN */
  ICE_SUM_WORDS
};

typedef struct {
  int64_t word[ICE_SUM_WORDS];
} ice_exact_sum;

/* What one term adds to the words `first` to `first + 2` of a sum. */
typedef struct {
  int first;
  int64_t digit[3];
} ice_sum_term;

ICE_POINTWISE ice_sum_term ice_exact_sum_split(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  const int exponent = (int)(bits >> 52 & 0x7ff);
  ice_sum_term term = {ICE_SUM_NOT_FINITE - 2, {0, 0, 1}};
  if (exponent == 0x7ff) return term;

  const uint64_t implicit_one = (uint64_t)1 << 52;
  const uint64_t mantissa = (bits & (implicit_one - 1)) | (exponent ? implicit_one : 0);
  const int position = exponent ? exponent - 1 : 0, shift = position % 32;
  const uint64_t upper = mantissa >> (32 - shift);
  const int64_t sign = bits >> 63 ? -1 : 1;
  term.first = position / 32;
  term.digit[0] = sign * (uint32_t)(mantissa << shift);
  term.digit[1] = sign * (uint32_t)upper;
  term.digit[2] = sign * (uint32_t)(upper >> 32);
  return term;
}

static inline void ice_exact_sum_add(ice_exact_sum *sum, double value) {
  const ice_sum_term term = ice_exact_sum_split(value);
  for (int i = 0; i < 3; i++) sum->word[term.first + i] += term.digit[i];
}

static inline void ice_exact_sum_merge(ice_exact_sum *sum, const ice_exact_sum *other) {
  for (int i = 0; i < ICE_SUM_WORDS; i++) sum->word[i] += other->word[i];
}

#ifdef _OPENMP
#pragma omp declare reduction(exact:ice_exact_sum : ice_exact_sum_merge(&omp_out, &omp_in))
#endif

/* The sum as a double, to within a rounding or two; NaN if any term was not finite. It overflows a
 * little early, at 0.999998 of the largest double. */
ICE_POINTWISE double ice_exact_sum_value(const ice_exact_sum *sum) {
  if (sum->word[ICE_SUM_NOT_FINITE]) return NAN;
  const int64_t base = (int64_t)1 << 32;
  double value = 0;
  int64_t carry = 0;
  for (int i = 0; i < ICE_SUM_NOT_FINITE; i++) {
    /* Digits between -2^31 and 2^31 spare a negative sum its endless run of leading ones. */
    const int64_t total = sum->word[i] + carry, digit = (int32_t)total;
    if (total == 0 && carry == 0) continue;
    carry = (total - digit) / base;
    value += ldexp((double)digit, 32 * i - 1074);
  }
  return value;
}

#endif
