/* Sorting and grouping of large arrays, on all threads. Results don't depend on their number. */
#ifndef ICE_BASE_SORT_H
#define ICE_BASE_SORT_H

#include "base/types.h"

typedef struct {
  uint64_t key;
  int64_t value;
} ice_keyed;

/* A stable radix sort, by the low `key_bits` of the key. */
void ice_sort_keyed(ice_keyed *items, int64_t count, int key_bits);

/* Ascending, on the calling thread alone. None may be NaN. */
void ice_sort_reals(double *values, int64_t count);

/* Sorts and drops repeats, on the calling thread alone. Returns how many values are left. */
int64_t ice_sort_unique(int64_t *values, int64_t count);

/* Lower bound, by binary search: how many of the ascending `values` are below `value`. */
int64_t ice_sorted_place(const int64_t *values, int64_t count, int64_t value);

/* The last of two or more ascending `lines` that is at or before a value, but never the last of
 * all, and at least 0. */
int64_t ice_interval_of(const double *lines, int64_t count, double value);

/* CSR: the items of group g are member[start[g]] up to member[start[g + 1] - 1], ascending. */
typedef struct {
  ice_local *start, *member;
} ice_groups;

/* Groups the items 0 to count - 1 by group_of[item]. Those of groups from `n_groups` on are left
 * out. Made for many small groups. */
ice_groups ice_groups_make(const ice_local *group_of, ice_local count, ice_local n_groups);
void ice_groups_free(ice_groups *groups);

/* Exclusive prefix sum of count + 1 values, in place. Returns the last. */
ice_local ice_prefix_sum(ice_local *values, ice_local count);

#endif
