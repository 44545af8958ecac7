#include "base/sort.h"

#include "base/memory.h"

#include <omp.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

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
  if (from != items) ice_copy_in_parallel(items, from, (size_t)count * sizeof *items);
  free(spare);
}

static int compare_wide(const void *a, const void *b) {
  const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

int64_t ice_sort_unique(int64_t *values, int64_t count) {
  if (count > ICE_SHORT_LIST) qsort(values, (size_t)count, sizeof *values, compare_wide);
  return ice_sort_few_unique(values, count);
}

static int compare_reals(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void ice_sort_reals(double *values, int64_t count) {
  qsort(values, (size_t)count, sizeof *values, compare_reals);
}

static ice_local scan(ice_local *values, int64_t count, ice_local sum) {
  for (int64_t i = 0; i < count; i++) {
    const ice_local value = values[i];
    values[i] = sum;
    sum += value;
  }
  return sum;
}

ice_local ice_prefix_sum(ice_local *values, ice_local count) {
  enum { PARTS = 64, WORTH_THREADS = 1 << 17 };
  if (count < WORTH_THREADS || omp_get_max_threads() == 1)
    return values[count] = scan(values, count, 0);
  const int64_t length = count / PARTS + 1;
  ice_local before[PARTS];
#pragma omp parallel for
  for (int part = 0; part < PARTS; part++) {
    ice_local sum = 0;
    for (int64_t i = part * length, end = ice_min(i + length, count); i < end; i++)
      sum += values[i];
    before[part] = sum;
  }
  values[count] = scan(before, PARTS, 0);
#pragma omp parallel for
  for (int part = 0; part < PARTS; part++)
    scan(values + part * length, ice_min(length, count - part * length), before[part]);
  return values[count];
}

/* Neighbouring groups are first put together in buckets, each of which fits a core's cache. */
enum { GROUPS_PER_BUCKET = 1 << 12 };

/* A stable pass, like that of the radix sort. */
static ice_groups fill_buckets(const ice_local *group_of, int64_t count, ice_local n_groups,
                               ice_local n_buckets) {
  const int64_t parts = omp_get_max_threads(), stride = n_buckets + 16; /* a cache line apart */
  ice_local *place = ice_alloc(parts * stride, sizeof *place);
#pragma omp parallel for
  for (int64_t part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      if (group_of[i] < n_groups) place[part * stride + group_of[i] / GROUPS_PER_BUCKET]++;

  ice_local *start = ice_alloc(n_buckets + 1, sizeof *start);
  for (ice_local bucket = 0, before = 0; bucket < n_buckets; start[++bucket] = before)
    for (int64_t part = 0; part < parts; part++) {
      const ice_local here = place[part * stride + bucket];
      place[part * stride + bucket] = before;
      before += here;
    }

  ice_local *member = ice_alloc(start[n_buckets], sizeof *member);
#pragma omp parallel for
  for (int64_t part = 0; part < parts; part++)
    for (int64_t i = count * part / parts, end = count * (part + 1) / parts; i < end; i++)
      if (group_of[i] < n_groups)
        member[place[part * stride + group_of[i] / GROUPS_PER_BUCKET]++] = (ice_local)i;
  free(place);
  return (ice_groups){start, member};
}

/* Sorts one bucket's members in place, and sets the start of each of its groups. */
static void sort_bucket(ice_groups buckets, ice_local bucket, const ice_local *group_of,
                        ice_local n_groups, ice_local *start) {
  const ice_local first = buckets.start[bucket], count = buckets.start[bucket + 1] - first;
  const ice_local first_group = bucket * GROUPS_PER_BUCKET;
  ice_local *member = buckets.member + first, *given = ice_duplicate(member, count, sizeof *given);
  ice_local place[GROUPS_PER_BUCKET + 1] = {0};
  for (ice_local i = 0; i < count; i++) place[group_of[given[i]] - first_group]++;
  ice_prefix_sum(place, GROUPS_PER_BUCKET);
  for (int g = 0; g < ice_min(GROUPS_PER_BUCKET, n_groups + 1 - first_group); g++)
    start[first_group + g] = first + place[g];
  for (ice_local i = 0; i < count; i++)
    member[place[group_of[given[i]] - first_group]++] = given[i];
  free(given);
}

ice_groups ice_groups_make(const ice_local *group_of, ice_local count, ice_local n_groups) {
  const ice_local n_buckets = n_groups / GROUPS_PER_BUCKET + 1;
  const ice_groups buckets = fill_buckets(group_of, count, n_groups, n_buckets);
  ice_local *start = ice_alloc((int64_t)n_groups + 1, sizeof *start);
  size_t shortage = 0;
#pragma omp parallel for schedule(dynamic)
  for (ice_local b = 0; b < n_buckets; b++)
    ICE_NOTING_SHORTAGE(&shortage, sort_bucket(buckets, b, group_of, n_groups, start));
  if (shortage) ice_memory_run_out(shortage);
  free(buckets.start);
  return (ice_groups){start, buckets.member};
}

void ice_groups_free(ice_groups *groups) {
  free(groups->start);
  free(groups->member);
  *groups = (ice_groups){0};
}
