#ifndef ICE_BASE_HASH_H
#define ICE_BASE_HASH_H

#include "base/types.h"

#include <math.h>
#include <string.h>

/* Stirs a value into a hash, with the constants of SplitMix64 (Steele, Lea and Flood 2014).
 * Checkpoints store hashes made with it, so it must not change. */
ICE_POINTWISE uint64_t ice_hash(uint64_t hash, uint64_t value) {
  uint64_t z = (hash ^ value) + 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

/* A hash as a number in [0, 1). */
ICE_POINTWISE double ice_hash_fraction(uint64_t hash) { return (double)(hash >> 11) * 0x1p-53; }

static inline uint64_t ice_hash_text(const char *text) {
  uint64_t hash = 0;
  for (; *text; text++) hash = ice_hash(hash, (unsigned char)*text);
  return hash;
}

/* The last bits are rounded away: they differ between maths libraries, and after a change of
 * units. One value in 500 million rounds the other way for that, so this is not for arrays. */
static inline uint64_t ice_hash_real(uint64_t hash, double value) {
  const float rounded = isnan(value) ? NAN : (float)value + 0.0F;
  uint32_t bits;
  memcpy(&bits, &rounded, sizeof bits);
  return ice_hash(hash, bits);
}

#endif
