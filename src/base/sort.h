/* Sorting and grouping of large arrays, on all threads. Results don't depend on their number. */
#ifndef ICE_BASE_SORT_H
#define ICE_BASE_SORT_H

#include "base/types.h"

typedef struct {
  uint64_t key;
  int64_t value;
} ice_keyed;

enum { ICE_SHORT_LIST = 48 };

/* A stable radix sort, by the low `key_bits` of the key. */
void ice_sort_keyed(ice_keyed *items, int64_t count, int key_bits);

/* Ascending, on the calling thread alone. None may be NaN. */
void ice_sort_reals(double *values, int64_t count);

/* Sorts and drops repeats, and returns how many values are left. This Shell sort suits the few of
 * one vertex, for which it is an insertion sort. */
ICE_POINTWISE int64_t ice_sort_few_unique(int64_t *values, int64_t count) {
  for (int64_t gap = count > ICE_SHORT_LIST ? count / 3 : 1; gap > 1; gap = gap * 5 / 11)
    for (int64_t i = gap; i < count; i++) {
      const int64_t value = values[i];
      int64_t at = i;
      for (; at >= gap && values[at - gap] > value; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t value = values[i];
    int64_t at = kept;
    while (at > 0 && values[at - 1] > value) at--;
    if (at > 0 && values[at - 1] == value) continue;
    for (int64_t j = kept++; j > at; j--) values[j] = values[j - 1];
    values[at] = value;
  }
  return kept;
}

/* The same for any number, on the calling thread alone. */
int64_t ice_sort_unique(int64_t *values, int64_t count);

/* Lower bound, by binary search: how many of the ascending `values` are below `value`. */
ICE_POINTWISE int64_t ice_sorted_place(const int64_t *values, int64_t count, int64_t value) {
  int64_t low = 0;
  while (low < count) {
    const int64_t middle = low + (count - low) / 2;
    if (values[middle] < value)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* The last of two or more ascending `lines` that is at or before a value, but never the last of
 * all, and at least 0. */
ICE_POINTWISE int64_t ice_interval_of(const double *lines, int64_t count, double value) {
  const int64_t last = count - 2;
  const double guess = (value - lines[0]) / (lines[last + 1] - lines[0]) * (double)(last + 1);
  /* Right, if they are even. */
  int64_t interval = (int64_t)ice_greater(ice_lesser(guess, (double)last), 0);
  while (interval > 0 && value < lines[interval]) interval--;
  while (interval < last && value >= lines[interval + 1]) interval++;
  return interval;
}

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
