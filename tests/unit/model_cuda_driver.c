/* The cuda back end where the driver does no more than CUDA promises. The linker puts the functions
 * below in place of CUDA's. */
#include "random_problem.h"

enum { SKIPPED = 77 };
enum { POOLS_SUPPORTED = 115, NOT_SUPPORTED = 801 }; /* as in CUDA's driver_types.h */

static bool has_pools = true, copy_is_pending;

/* The real ones are weak, since a build without CUDA has none. */
#define WRAP(call, wrapper, real, ...)                                                             \
  int real(__VA_ARGS__) __asm__("__real_" #call) __attribute__((weak));                            \
  int wrapper(__VA_ARGS__) __asm__("__wrap_" #call);                                               \
  int wrapper(__VA_ARGS__)

WRAP(cudaDeviceGetAttribute, get_attribute, real_get_attribute, int *value, int which, int device) {
  const int result = real_get_attribute(value, which, device);
  if (which == POOLS_SUPPORTED && !has_pools) *value = 0;
  return result;
}

WRAP(cudaMemPoolCreate, create_pool, real_create_pool, void *pool, const void *properties) {
  return has_pools ? real_create_pool(pool, properties) : NOT_SUPPORTED;
}

WRAP(cudaMemcpyAsync, copy, real_copy, void *to, const void *from, size_t bytes, int kind,
     void *stream) {
  copy_is_pending = true;
  return real_copy(to, from, bytes, kind, stream);
}

WRAP(cudaStreamSynchronize, synchronize, real_synchronize, void *stream) {
  copy_is_pending = false;
  return real_synchronize(stream);
}

static void start(trial *t, ice_problem *problem) {
  random_problem(problem, (random_recipe){.seed = 1, .columns = 40, .rows = 30});
  problem->deck.solver.method = ICE_METHOD_MULTILEVEL;
  ice_error err = {0};
  if (trial_start(t, problem, ICE_BACKEND_CUDA, 0, &err)) fail_msg("%s", err.message);
}

static void stop(trial *t, ice_problem *problem) {
  ice_model_free(&t->model);
  ice_problem_free(problem);
}

/* The residual after one batch of the solve. */
static double advance(trial *t) {
  ice_error err = {0};
  if (ice_stress_balance_advance(&t->model.flow, &err)) fail_msg("%s", err.message);
  return t->model.flow.solve.residual;
}

TEST(a_gpu_without_pools_gives_the_same_bits) {
  double residuals[2];
  for (int pools = 0; pools < 2; pools++) {
    has_pools = pools;
    trial t;
    ice_problem problem;
    start(&t, &problem);
    residuals[pools] = advance(&t);
    assert_true(ice_system_peak_bytes(&t.model.state.system) > 0);
    stop(&t, &problem);
  }
  assert_true(residuals[0] == residuals[1]);
}

TEST(copies_of_ordinary_memory_are_waited_for) {
  trial t;
  ice_problem problem;
  start(&t, &problem);
  const double sent = 7;
  double back = 0;
  void *there = ice_system_upload(&t.model.state.system, &sent, 1, sizeof sent);
  assert_false(copy_is_pending);
  ice_backend_cuda.copy(t.model.state.system.queue, &back, there, sizeof back);
  assert_false(copy_is_pending);
  assert_true(back == sent);
  stop(&t, &problem);
}

TEST(a_recording_after_a_want_of_memory_leaves_no_error_behind) {
  trial t;
  ice_problem problem;
  start(&t, &problem);
  ice_queue *queue = t.model.state.system.queue;
  assert_null(ice_backend_cuda.allocate(queue, ICE_EXPORTED_MEMORY, INT64_C(1) << 44, 1));
  ice_backend_cuda.algebra->begin_recording(queue);
  ice_backend_cuda.algebra->end_recording(queue);
  ice_backend_cuda.recover(queue);
  ice_exact_sum sums[ICE_SUMS];
  ice_error err = {0};
  if (ice_backend_cuda.finish(queue, sums, &err)) fail_msg("%s", err.message);
  assert_true(isfinite(advance(&t)));
  stop(&t, &problem);
}

int main(void) {
  ice_device device;
  ice_error err = {0};
  if (ice_backend_cuda.open(&ice_comm_alone, -1, &device, &err)) {
    printf("skipped: %s\n", err.message);
    return SKIPPED;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_gpu_without_pools_gives_the_same_bits),
      cmocka_unit_test(copies_of_ordinary_memory_are_waited_for),
      cmocka_unit_test(a_recording_after_a_want_of_memory_leaves_no_error_behind)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
