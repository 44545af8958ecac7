/* Union-find: disjoint sets, which any number of threads may join at once. Each item has a parent,
 * at first itself. The root of a set is its least item, whatever the order in which it was put
 * together. */
#ifndef ICE_BASE_UNION_FIND_H
#define ICE_BASE_UNION_FIND_H

#include "base/memory.h"

/* The caller frees it. */
static inline ice_local *ice_union_find_create(ice_local count) {
  ice_local *parent = ice_alloc(count, sizeof *parent);
#pragma omp parallel for
  for (ice_local i = 0; i < count; i++) parent[i] = i;
  return parent;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it takes the builtins for reads. */
static inline ice_local ice_union_find_root(ice_local *parent, ice_local item) {
  for (;;) {
    const ice_local above = __atomic_load_n(&parent[item], __ATOMIC_RELAXED);
    const ice_local higher = __atomic_load_n(&parent[above], __ATOMIC_RELAXED);
    if (higher == above) return above;
    __atomic_store_n(&parent[item], higher, __ATOMIC_RELAXED); /* path halving */
    item = higher;
  }
}

static inline void ice_union_find_join(ice_local *parent, ice_local a, ice_local b) {
  while ((a = ice_union_find_root(parent, a)) != (b = ice_union_find_root(parent, b))) {
    ice_local greater = a > b ? a : b;
    if (__atomic_compare_exchange_n(&parent[greater], &greater, a > b ? b : a, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return;
  }
}

#endif
