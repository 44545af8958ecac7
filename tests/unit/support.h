/* What unit tests share: cmocka, and seeded random numbers. */
#ifndef ICE_TESTS_SUPPORT_H
#define ICE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                                \
  if (!strstr(text, part)) fail_msg("'%s' lacks '%s'", text, part)

static inline uint64_t random_bits(uint64_t *seed) { return *seed = ice_hash(*seed, 0); }

static inline double random_between(uint64_t *seed, double low, double high) {
  return low + (high - low) * ice_hash_fraction(random_bits(seed));
}

static inline int random_below(uint64_t *seed, int end) {
  return (int)(random_bits(seed) % (uint64_t)end);
}

#endif
