#include "conformance.h"

enum { SKIPPED = 77, LEAST_SHARED_BYTES = 49152 /* that any CUDA device allows a block */ };

static void assert_fits(random_recipe recipe, int64_t limit) {
  yardstick y;
  yardstick_create(&y, recipe);
  y.problem.deck.run.shared_memory_limit = limit;
  trial t;
  ice_error err = {0};
  if (trial_start(&t, &y.problem, ICE_BACKEND_CUDA, 0, &err)) fail_msg("%s", err.message);
  assert_in_range(ice_backend_cuda.shared_bytes(t.model.state.plan.largest), 1, limit);
  ice_model_free(&t.model);
  assert_conforms_at(&y, 0);
  yardstick_free(&y);
}

TEST(automatic_tiles_fit_a_small_device) {
  assert_fits(large, LEAST_SHARED_BYTES);
  assert_fits(large, LEAST_SHARED_BYTES / 4);
  assert_fits((random_recipe){5001, .spokes = 50, .rows = 12}, LEAST_SHARED_BYTES);
}

TEST(tiles_that_do_not_fit_are_refused) {
  ice_problem problem;
  random_problem(&problem, large);
  problem.deck.run.shared_memory_limit = LEAST_SHARED_BYTES;
  trial t;
  ice_error err = {0};
  assert_int_equal(trial_start(&t, &problem, ICE_BACKEND_CUDA, 2048, &err), ICE_BAD_INPUT);
  assert_contains(err.message, "49152 bytes available");
  ice_model_free(&t.model);
  ice_problem_free(&problem);
}

/* Sweeps run in a grid-stride loop, so here each block must reuse its shared memory. */
TEST(more_tiles_than_blocks) {
  assert_conforms((random_recipe){6000, 190, 180, .mask = MASK_BY_LEVELSET}, (int[]){1}, 1);
}

TEST(large_copies_arrive_whole) {
  ice_problem problem;
  random_problem(&problem, (random_recipe){.seed = 7000});
  trial t;
  ice_error err = {0};
  if (trial_start(&t, &problem, ICE_BACKEND_CUDA, 0, &err)) fail_msg("%s", err.message);
  const int32_t count = 30000001;
  int32_t *sent = ice_alloc(count, sizeof *sent);
  for (int32_t i = 0; i < count; i++) sent[i] = i;
  int32_t *back = ice_system_download(
      &t.model.state.system, ice_system_upload(&t.model.state.system, sent, count, sizeof *sent),
      count, sizeof *sent);
  assert_int_equal(memcmp(sent, back, count * sizeof *sent), 0);
  free(back);
  free(sent);
  ice_model_free(&t.model);
  ice_problem_free(&problem);
}

/* A pattern, such as "every_*", picks some of the tests. */
int main(int argc, char **argv) {
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  ice_device device;
  ice_error err = {0};
  if (ice_backend_cuda.open(&ice_comm_alone, -1, &device, &err)) {
    printf("skipped: %s\n", err.message);
    return SKIPPED;
  }
  printf("on %s\n", device.description);
  tested = ICE_BACKEND_CUDA;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(automatic_tiles_fit_a_small_device),
      cmocka_unit_test(tiles_that_do_not_fit_are_refused),
      cmocka_unit_test(more_tiles_than_blocks),
      cmocka_unit_test(large_copies_arrive_whole),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return failures + run_conformance_tests(ICE_BACKEND_CUDA);
}
