/* A processor that runs out of memory in the middle of a multilevel solve, as only a GPU does.
 * Under mpirun it is that of one rank, whose neighbours must neither wait for it nor trust it. */
#include "support.h"

#include "app/launch.h"
#include "model/model.h"

/* The cpu back end, which after a fault does nothing, as backend.h asks. */
static struct {
  int64_t allocations, outstanding;
  int64_t refused; /* the number of the allocation that fails */
  bool has_failed;
} gpu;

static const ice_backend *const cpu = &ice_backend_cpu;

static void *allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size) {
  if (gpu.has_failed || (gpu.has_failed = ++gpu.allocations == gpu.refused)) return NULL;
  gpu.outstanding++;
  return cpu->allocate(queue, kind, count, size);
}

static void release(ice_queue *queue, void *memory) {
  gpu.outstanding--;
  cpu->release(queue, memory);
}

static void copy(ice_queue *queue, void *to, const void *from, size_t bytes) {
  if (!gpu.has_failed) cpu->copy(queue, to, from, bytes);
}

static void sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *job) {
  if (!gpu.has_failed) cpu->sweep(op, tiles, job);
}

static ice_status finish(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  cpu->finish(queue, sums, err);
  return gpu.has_failed ? ice_fail(err, ICE_SYSTEM_FAULT, "out of memory") : err->status;
}

static void gather(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only) {
  if (!gpu.has_failed) cpu->gather(op, loop, job, only);
}

static void total(ice_queue *queue, double *to, int count) {
  if (!gpu.has_failed) cpu->total(queue, to, count);
}

static void recover(ice_queue *queue) {
  (void)queue;
  gpu.has_failed = false;
}

static void list_triangles(ice_operator *op, ice_local *triangles) {
  if (!gpu.has_failed) cpu->algebra->list_triangles(op, triangles);
}

static void assemble(ice_operator *op, const ice_jacobian *job) {
  if (!gpu.has_failed) cpu->algebra->assemble(op, job);
}

static void each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
  if (!gpu.has_failed) cpu->each(queue, loop, job, count, grain);
}

static ice_local prefix_sum(ice_queue *queue, ice_local *values, ice_local count) {
  return gpu.has_failed ? 0 : cpu->prefix_sum(queue, values, count);
}

static void pass(ice_operator *op, ice_tile_set tiles, const ice_pass *job) {
  if (!gpu.has_failed) cpu->algebra->pass(op, tiles, job);
}

static void multiply(ice_queue *queue, const ice_product *job) {
  if (!gpu.has_failed) cpu->algebra->multiply(queue, job);
}

static void smooth(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job) {
  if (!gpu.has_failed) cpu->algebra->smooth(op, patches, job);
}

static const ice_backend *fallible_backend(void) {
  static const ice_algebra algebra = {.list_triangles = list_triangles,
                                      .assemble = assemble,
                                      .multiply = multiply,
                                      .pass = pass,
                                      .smooth = smooth};
  static ice_backend backend;
  backend = *cpu;
  backend.allocate = allocate, backend.release = release, backend.copy = copy;
  backend.sweep = sweep, backend.finish = finish, backend.recover = recover;
  backend.each = each, backend.gather = gather, backend.total = total;
  backend.prefix_sum = prefix_sum, backend.algebra = &algebra;
  return &backend;
}

static ice_comm comm;
static ice_problem problem;
static ice_processor processor;

/* Takes two steps, in which the middle rank is refused one allocation, unless that is number 0.
 * Returns the method that it ends with. */
static const ice_solver *solve_without(int64_t allocation, ice_error *err) {
  ice_model model;
  gpu.refused = 0, gpu.has_failed = false;
  if (ice_model_plan(&model, &problem, &processor, err) || ice_model_start(&model, err) ||
      ice_model_begin_solve(&model, err))
    fail_msg("%s", err->message);
  gpu.allocations = 0;
  gpu.refused = comm.rank == comm.size / 2 ? allocation : 0;
  while (!err->status && model.flow.solve.outcome == ICE_ITERATING)
    ice_stress_balance_advance(&model.flow, err);
  if (!err->status) assert_int_equal(model.flow.solve.outcome, ICE_OUT_OF_ITERATIONS);
  const ice_solver *solver = model.flow.solver;
  ice_model_free(&model);
  assert_int_equal(gpu.outstanding, 0);
  return solver;
}

static int64_t count_allocations(void) {
  ice_error err = {0};
  assert_ptr_equal(solve_without(0, &err), &ice_solver_multilevel);
  assert_int_equal(err.status, ICE_OK);
  int64_t count = gpu.allocations;
  ice_comm_broadcast(&comm, &count, sizeof count, comm.size / 2);
  assert_true(count > 100);
  return count;
}

TEST(auto_goes_on_with_pt_whichever_allocation_fails) {
  for (int64_t allocation = count_allocations(); allocation > 0; allocation--) {
    ice_error err = {0};
    assert_ptr_equal(solve_without(allocation, &err), &ice_solver_pt);
    assert_int_equal(err.status, ICE_OK);
  }
}

TEST(multilevel_by_name_fails_on_every_rank) {
  problem.deck.solver.method = ICE_METHOD_MULTILEVEL;
  ice_error err = {0};
  assert_ptr_equal(solve_without(count_allocations() / 2, &err), &ice_solver_multilevel);
  assert_int_equal(err.status, ICE_SYSTEM_FAULT);
  assert_contains(err.message, "out of memory");
}

int main(void) {
  const char *deck = "mesh.rectangle: {x: [0, 60 km], y: [0, 30 km], spacing: 0.6 km}\n"
                     "geometry: {bed: -2000, thickness: 400}\n"
                     "rheology.hardness: 1.9e8\n"
                     "boundaries.west: {type: velocity, vx: 300, vy: 0}\n"
                     "solver: {tile_size: 32, max_iterations: 2}\n"
                     "run.backend: cpu\n";
  ice_error err = {0};
  if (ice_launch_start(&comm, &err) ||
      ice_problem_open(&problem, &comm, (ice_request){"shelf", .text = deck}, &err) ||
      ice_problem_load_mesh(&problem, &err) || ice_problem_load_fields(&problem, &err) ||
      ice_processor_open(&processor, &comm, &problem.deck, &err)) {
    puts(err.message);
    return 1;
  }
  processor.backend = fallible_backend();
  if (comm.size > 1) setenv("CMOCKA_TEST_ABORT", "1", 1); /* or the other ranks would wait */
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(auto_goes_on_with_pt_whichever_allocation_fails),
      cmocka_unit_test(multilevel_by_name_fails_on_every_rank),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  ice_problem_free(&problem);
  ice_launch_stop();
  return failures;
}
