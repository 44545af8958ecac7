/* Building coarse levels costs more than the rest of a Newton step, so late steps reuse them. */
#include "support.h"

#include "stressbalance/stress_balance.h"

static int64_t n_steps, n_rebuilds;
static bool has_rebuilt; /* in this step */

static void assemble(ice_operator *op, const ice_jacobian *job) {
  n_steps++;
  has_rebuilt = false;
  ice_backend_cpu.algebra->assemble(op, job);
}

static void multiply(ice_operator *op, const ice_product *job) {
  n_rebuilds += !has_rebuilt;
  has_rebuilt = true;
  ice_backend_cpu.algebra->multiply(op, job);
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
  ice_algebra algebra = *ice_backend_cpu.algebra;
  algebra.assemble = assemble, algebra.multiply = multiply;
  ice_backend counting = ice_backend_cpu;
  counting.algebra = &algebra;
  processor.backend = &counting;

  ice_stress_balance sim;
  if (!ice_stress_balance_plan(&sim, &problem, &processor, &err))
    ice_stress_balance_start(&sim, &err);
  while (!err.status && sim.solve.outcome == ICE_ITERATING) ice_stress_balance_advance(&sim, &err);
  assert_int_equal(sim.solve.outcome, ICE_CONVERGED);
  assert_in_range(n_rebuilds, 4, n_steps - 2);
  ice_stress_balance_free(&sim);
  ice_problem_free(&problem);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(early_steps_rebuild_them_and_late_steps_do_not)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
