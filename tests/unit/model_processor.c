/* What a run says of where it computes. */
#include "io_support.h"

#include "setup/processor.h"

/* The caller frees it. */
static char *warning_for(int64_t most_sharers) {
  const ice_processor processor = {
      .backend = &ice_backend_cuda, .sharers = 1, .most_sharers = most_sharers};
  start_listening(ICE_LOG_WARNING);
  ice_processor_announce(&processor, &(ice_comm){.size = 3, .log = listener.log});
  return stop_listening();
}

TEST(sharing_is_warned_of_though_the_first_rank_has_its_own_gpu) {
  char *shared = warning_for(2), *alone = warning_for(1);
  assert_contains(shared, "2 ranks share one GPU");
  assert_string_equal(alone, "");
  free(shared);
  free(alone);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_SCRATCH(sharing_is_warned_of_though_the_first_rank_has_its_own_gpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
