#include "support.h"

#include "base/sort.h"

#include <omp.h>

static const int counts[] = {0, 1, 2, 48, 49, 5000}; /* short lists take another path */

static void assert_sorts_stably(int count, int key_bits, uint64_t *seed) {
  ice_keyed *items = ice_alloc(count, sizeof *items);
  for (int i = 0; i < count; i++) /* with many repeats */
    items[i] = (ice_keyed){ice_hash(0, random_below(seed, 1 + count / 3)) >> (64 - key_bits), i};
  ice_keyed *sorted = ice_duplicate(items, count, sizeof *items);
  ice_sort_keyed(sorted, count, key_bits);
  for (int i = 0; i < count; i++) {
    assert_int_equal(sorted[i].key, items[sorted[i].value].key);
    assert_true(i == 0 || sorted[i - 1].key < sorted[i].key ||
                (sorted[i - 1].key == sorted[i].key && sorted[i - 1].value < sorted[i].value));
  }
  free(sorted);
  free(items);
}

TEST(keys_sort_stably_on_any_number_of_threads) {
  const int key_bits[] = {1, 11, 12, 33, 64};
  uint64_t seed = 1;
  for (int threads = 3; threads >= 1; threads--) {
    omp_set_num_threads(threads);
    for (int c = 0; c < ICE_COUNT(counts); c++)
      for (int b = 0; b < ICE_COUNT(key_bits); b++)
        assert_sorts_stably(counts[c], key_bits[b], &seed);
  }
}

TEST(repeats_are_dropped_and_the_rest_can_be_found) {
  enum { KINDS = 101 };
  const int64_t apart = INT64_MAX / KINDS; /* differences overflow anything narrower */
  uint64_t seed = 2;
  for (int c = 0; c < ICE_COUNT(counts); c++) {
    bool present[KINDS] = {0};
    int64_t *values = ice_alloc(counts[c], sizeof *values);
    for (int i = 0; i < counts[c]; i++) {
      const int kind = random_below(&seed, KINDS);
      present[kind] = true;
      values[i] = (kind - KINDS / 2) * apart;
    }
    const int64_t kept = ice_sort_unique(values, counts[c]);
    int64_t place = 0;
    for (int kind = 0; kind < KINDS; kind++) {
      const int64_t value = (kind - KINDS / 2) * apart;
      assert_int_equal(ice_sorted_place(values, kept, value), place);
      if (present[kind]) assert_int_equal(values[place++], value);
    }
    assert_int_equal(kept, place);
    free(values);
  }
}

TEST(groups_list_their_members_in_order) {
  enum { GROUPS = 20 };
  uint64_t seed = 3;
  omp_set_num_threads(3);
  for (int c = 0; c < ICE_COUNT(counts); c++) {
    ice_local *group_of = ice_alloc(counts[c], sizeof *group_of);
    for (int i = 0; i < counts[c]; i++) group_of[i] = random_below(&seed, GROUPS + 2);
    ice_groups groups = ice_groups_make(group_of, counts[c], GROUPS);
    ice_local place = 0;
    for (int g = 0; g < GROUPS; g++) {
      assert_int_equal(groups.start[g], place);
      for (int i = 0; i < counts[c]; i++)
        if (group_of[i] == g) assert_int_equal(groups.member[place++], i);
    }
    assert_int_equal(groups.start[GROUPS], place);
    ice_groups_free(&groups);
    free(group_of);
  }
}

TEST(many_groups_do_too) {
  enum { ITEMS = 100000 };
  const ice_local sizes[] = {4095, 4096, 8192, 30001};
  uint64_t seed = 4;
  for (int s = 0; s < ICE_COUNT(sizes); s++) {
    omp_set_num_threads(1 + s);
    ice_local *group_of = ice_alloc(ITEMS, sizeof *group_of), n_kept = 0;
    for (int i = 0; i < ITEMS; i++) {
      group_of[i] = random_below(&seed, sizes[s] + 100);
      n_kept += group_of[i] < sizes[s];
    }
    ice_groups groups = ice_groups_make(group_of, ITEMS, sizes[s]);
    assert_int_equal(groups.start[0], 0);
    assert_int_equal(groups.start[sizes[s]], n_kept);
    for (ice_local g = 0; g < sizes[s]; g++)
      for (ice_local k = groups.start[g]; k < groups.start[g + 1]; k++) {
        assert_int_equal(group_of[groups.member[k]], g);
        assert_true(k == groups.start[g] || groups.member[k - 1] < groups.member[k]);
      }
    ice_groups_free(&groups);
    free(group_of);
  }
}

TEST(a_prefix_sum_ends_with_the_total) {
  ice_local values[] = {3, 0, 4, 99};
  assert_int_equal(ice_prefix_sum(values, 3), 7);
  assert_memory_equal(values, ((ice_local[]){0, 3, 3, 7}), sizeof values);
}

TEST(a_long_one_does_on_any_number_of_threads) {
  for (int threads = 1; threads < 4; threads++) {
    omp_set_num_threads(threads);
    const ice_local count = (1 << 18) + threads - 2;
    ice_local *values = ice_alloc(count + 1, sizeof *values), sum = 0;
    for (ice_local i = 0; i <= count; i++) values[i] = i % 7;
    const ice_local total = ice_prefix_sum(values, count);
    assert_int_equal(total, values[count]);
    for (ice_local i = 0; i <= count; sum += i++ % 7) assert_int_equal(values[i], sum);
    free(values);
  }
}

TEST(a_vertex_may_sort_many_values_too) {
  enum { COUNT = 3000, DIFFERENT = 1009 };
  int64_t values[COUNT];
  for (int i = 0; i < COUNT; i++) values[i] = i * 37 % DIFFERENT;
  assert_int_equal(ice_sort_few_unique(values, COUNT), DIFFERENT);
  for (int i = 0; i < DIFFERENT; i++) assert_int_equal(values[i], i);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keys_sort_stably_on_any_number_of_threads),
      cmocka_unit_test(repeats_are_dropped_and_the_rest_can_be_found),
      cmocka_unit_test(groups_list_their_members_in_order),
      cmocka_unit_test(many_groups_do_too),
      cmocka_unit_test(a_prefix_sum_ends_with_the_total),
      cmocka_unit_test(a_long_one_does_on_any_number_of_threads),
      cmocka_unit_test(a_vertex_may_sort_many_values_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
