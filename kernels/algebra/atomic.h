/* The little that rows need to share while they are worked on at once. */
#ifndef ICE_ALGEBRA_ATOMIC_H
#define ICE_ALGEBRA_ATOMIC_H

#include "base/types.h"

/* NOLINTBEGIN(readability-non-const-parameter): it takes the builtins for reads. */

/* Returns a counter's value, and adds one to it. */
ICE_POINTWISE ice_local ice_take_place(ice_local *counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, 1);
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

ICE_POINTWISE void ice_raise_flag(ice_local *flag) {
#ifdef __CUDA_ARCH__
  if (!*flag) *flag = 1;
#else
  if (!__atomic_load_n(flag, __ATOMIC_RELAXED)) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

/* NOLINTEND(readability-non-const-parameter) */

#endif
