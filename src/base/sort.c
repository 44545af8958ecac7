#include "base/sort.h"

#include "base/memory.h"

#include <omp.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, SHORT_LIST = 48 };

/* One pass of a radix sort. Each thread's part keeps its order, so the pass is stable. */
static void sort_by_digit(const ice_keyed *from, ice_keyed *to, int64_t count, int shift) {
  const int parts = omp_get_max_threads();
  int64_t(*place)[DIGITS] = ice_alloc(parts, sizeof *place);
#pragma omp parallel for
  for (int part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      place[part][(from[i].key >> shift) % DIGITS]++;

  int64_t before = 0;
  for (int digit = 0; digit < DIGITS; digit++)
    for (int part = 0; part < parts; part++) {
      const int64_t here = place[part][digit];
      place[part][digit] = before;
      before += here;
    }

#pragma omp parallel for
  for (int part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      to[place[part][(from[i].key >> shift) % DIGITS]++] = from[i];
  free(place);
}

void ice_sort_keyed(ice_keyed *items, int64_t count, int key_bits) {
  ice_keyed *spare = ice_alloc(count, sizeof *spare), *from = items, *to = spare;
  for (int shift = 0; shift < key_bits; shift += DIGIT_BITS) {
    sort_by_digit(from, to, count, shift);
    ice_keyed *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != items) memcpy(items, from, (size_t)count * sizeof *items);
  free(spare);
}

static int compare_wide(const void *a, const void *b) {
  const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static int compare_local(const void *a, const void *b) {
  return *(const ice_local *)a - *(const ice_local *)b;
}

int64_t ice_sort_unique(int64_t *values, int64_t count) {
  if (count > SHORT_LIST) qsort(values, (size_t)count, sizeof *values, compare_wide);
  int64_t kept = 0; /* an insertion sort, which is one step per value if they are sorted already */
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

int64_t ice_sorted_place(const int64_t *values, int64_t count, int64_t value) {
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

ice_local ice_running_sum(ice_local *values, ice_local count) {
  ice_local sum = 0;
  for (ice_local i = 0; i < count; i++) {
    const ice_local value = values[i];
    values[i] = sum;
    sum += value;
  }
  return values[count] = sum;
}

static void sort_members(ice_local *members, ice_local count) {
  if (count > SHORT_LIST) qsort(members, (size_t)count, sizeof *members, compare_local);
  for (ice_local i = 1; i < count; i++) {
    const ice_local member = members[i];
    ice_local at = i;
    for (; at > 0 && members[at - 1] > member; at--) members[at] = members[at - 1];
    members[at] = member;
  }
}

ice_groups ice_groups_make(const ice_local *group_of, ice_local count, ice_local n_groups) {
  /* start[g + 1] first counts group g, then is the place of its next member, and so ends as the
   * start of the next group. */
  ice_local *start = ice_alloc((int64_t)n_groups + 2, sizeof *start), *next = start + 1;
#pragma omp parallel for
  for (ice_local item = 0; item < count; item++)
    if (group_of[item] < n_groups) __atomic_fetch_add(&next[group_of[item]], 1, __ATOMIC_RELAXED);

  ice_local *member = ice_alloc(ice_running_sum(next, n_groups), sizeof *member);
#pragma omp parallel for
  for (ice_local item = 0; item < count; item++)
    if (group_of[item] < n_groups)
      member[__atomic_fetch_add(&next[group_of[item]], 1, __ATOMIC_RELAXED)] = item;

#pragma omp parallel for
  for (ice_local g = 0; g < n_groups; g++) sort_members(member + start[g], start[g + 1] - start[g]);
  return (ice_groups){start, member};
}

void ice_groups_free(ice_groups *groups) {
  free(groups->start);
  free(groups->member);
  *groups = (ice_groups){0};
}
