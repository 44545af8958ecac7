/* Building coarse levels costs more than the rest of a Newton step, so late steps reuse them. */
#include "support.h"

#include "model/model.h"

static int64_t n_steps, n_rebuilds;
static bool has_rebuilt; /* in this step */

static void assemble(ice_operator *op, const ice_jacobian *job) {
  n_steps++;
  has_rebuilt = false;
  ice_backend_cpu.algebra->assemble(op, job);
}

static void multiply(ice_queue *queue, const ice_product *job) {
  n_rebuilds += !has_rebuilt;
  has_rebuilt = true;
  ice_backend_cpu.algebra->multiply(queue, job);
}

TEST(early_steps_rebuild_them_and_late_steps_do_not) {
  const char *deck = "mesh.rectangle: {x: [0, 100 km], y: [0, 40 km], spacing: 2 km}\n"
                     "geometry: {bed: -2000, thickness: 600 - 0.004 * x}\n"
                     "rheology.hardness: 1.9e8\n"
                     "boundaries.west: {type: velocity, vx: 300, vy: 0}\n"
                     "solver: {method: multilevel, tolerance: 1e-10}\n"
                     "run.backend: cpu\n";
  ice_problem problem;
  ice_processor processor;
  ice_error err = {0};
  if (ice_problem_open(&problem, &ice_comm_alone, (ice_request){"shelf", .text = deck}, &err) ||
      ice_problem_load_mesh(&problem, &err) || ice_problem_load_fields(&problem, &err) ||
      ice_processor_open(&processor, &ice_comm_alone, &problem.deck, &err))
    fail_msg("%s", err.message);
  ice_backend counting = ice_backend_cpu;
  ice_algebra algebra = *counting.algebra;
  algebra.assemble = assemble, algebra.multiply = multiply;
  counting.algebra = &algebra;
  processor.backend = &counting;

  ice_model model;
  if (!ice_model_plan(&model, &problem, &processor, &err) && !ice_model_start(&model, &err))
    ice_model_solve(&model, &err);
  assert_int_equal(model.flow.solve.outcome, ICE_CONVERGED);
  assert_in_range(n_rebuilds, 4, n_steps - 2);
  ice_model_free(&model);
  ice_problem_free(&problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(early_steps_rebuild_them_and_late_steps_do_not)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
