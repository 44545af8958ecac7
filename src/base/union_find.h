/* Union-find: disjoint sets, which any number of threads may join at once. Each item has a parent,
 * at first itself. The root of a set is its least item, whatever the order in which it was put
 * together. */
#ifndef ICE_BASE_UNION_FIND_H
#define ICE_BASE_UNION_FIND_H

#include "base/atomic.h"
#include "base/memory.h"

/* On the host. The caller frees it. */
static inline ice_local *ice_union_find_create(ice_local count) {
  ice_local *parent = (ice_local *)ice_alloc(count, sizeof *parent);
  for (ice_local i = 0; i < count; i++) parent[i] = i;
  return parent;
}

ICE_POINTWISE ice_local ice_union_find_root(ice_local *parent, ice_local item) {
  for (;;) {
    const ice_local above = ice_atomic_load_latest(&parent[item]);
    const ice_local higher = ice_atomic_load_latest(&parent[above]);
    if (higher == above) return above;
    ice_atomic_store(&parent[item], higher); /* path halving */
    item = higher;
  }
}

ICE_POINTWISE void ice_union_find_join(ice_local *parent, ice_local a, ice_local b) {
  while ((a = ice_union_find_root(parent, a)) != (b = ice_union_find_root(parent, b))) {
    const ice_local greater = a > b ? a : b;
    if (ice_atomic_replace(&parent[greater], greater, a > b ? b : a)) return;
  }
}

#endif
