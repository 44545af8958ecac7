#include "io/common/history.h"

#include "support.h"

TEST(a_long_history_keeps_its_ends_and_leaves_no_wide_gap) {
  const int64_t last = 1 + 30 * 20000;
  ice_history history = {0};
  for (int64_t iteration = 1; iteration <= last; iteration += 30)
    ice_history_add(&history, iteration, 1.0 / (double)iteration);
  assert_int_equal(history.count, ICE_HISTORY_MOST);
  assert_true(history.iteration[0] == 1 && history.iteration[history.count - 1] == last);
  for (int i = 1; i < history.count; i++) {
    const double gap = history.iteration[i] - history.iteration[i - 1];
    assert_true(gap > 0 && gap <= 2.0 * last / ICE_HISTORY_MOST);
    assert_true(history.residual[i] == 1 / history.iteration[i]);
  }
}

TEST(a_count_that_starts_again_replaces_the_later_points) {
  ice_history history = {0};
  for (int iteration = 1; iteration <= 5; iteration++) ice_history_add(&history, iteration, 1);
  ice_history_add(&history, 2, 0.5);
  assert_int_equal(history.count, 2);
  assert_true(history.iteration[1] == 2 && history.residual[1] == 0.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_long_history_keeps_its_ends_and_leaves_no_wide_gap),
      cmocka_unit_test(a_count_that_starts_again_replaces_the_later_points),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
