#include "app/commands.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/sort.h"
#include "base/text.h"

enum { TRIALS = 5 };
static const double SECONDS_PER_TRIAL = 0.1;

/* Something to time: a sweep if `sweep.next` is set, and otherwise a copy. */
typedef struct {
  ice_system *system;
  ice_sweep sweep;
  void *from, *to;
  size_t bytes;
} task;

static double time_repeats(const task *t, int64_t repeats, ice_error *err) {
  if (ice_system_finish(t->system, NULL, err)) return INFINITY;
  const double began = ice_clock();
  for (int64_t i = 0; i < repeats; i++)
    if (t->sweep.next)
      ice_system_sweep(t->system, &t->sweep);
    else
      ice_system_copy(t->system, t->to, t->from, t->bytes);
  ice_system_finish(t->system, NULL, err);
  double seconds = (ice_clock() - began) / (double)repeats;
  ice_comm_max_real(t->system->domain->mesh->comm, &seconds, 1);
  return seconds;
}

/* The median of a few trials, after a warm-up [s]. */
static double time_task(const task *t, ice_error *err) {
  time_repeats(t, 1, err);
  const int64_t repeats = (int64_t)ceil(SECONDS_PER_TRIAL / fmax(time_repeats(t, 2, err), 1e-6));
  double seconds[TRIALS];
  for (int i = 0; i < TRIALS; i++) seconds[i] = time_repeats(t, repeats, err);
  ice_sort_reals(seconds, TRIALS);
  return seconds[TRIALS / 2];
}

static double time_sweep(ice_system *system, ice_error *err) {
  const task t = {system, .sweep = {.velocity = system->sheet->velocity,
                                    .next = ice_system_allocate(system, sizeof(ice_vec2)),
                                    .step = ice_system_allocate(system, sizeof(ice_vec2f)),
                                    .momentum = 0.5F,
                                    .gain = 1}};
  const double seconds = time_task(&t, err);
  ice_system_release(system, t.sweep.next);
  ice_system_release(system, t.sweep.step);
  return seconds;
}

/* Of all ranks at once, counting what is read and what is written [bytes s^-1]. */
static double copy_bandwidth(ice_system *system, ice_error *err) {
  const int64_t bytes = (int64_t)512 << 20; /* far beyond any cache */
  const task t = {system, .from = ice_system_array(system, bytes, 1),
                  .to = ice_system_array(system, bytes, 1), .bytes = bytes};
  ice_system_copy(system, t.from, t.to, bytes); /* pages never written are all one page */
  const double seconds = time_task(&t, err);
  ice_system_release(system, t.from);
  ice_system_release(system, t.to);
  return 2.0 * (double)bytes * system->domain->mesh->comm->size / seconds;
}

static double sum_over_ranks(const ice_system *system, double bytes) {
  int64_t total = (int64_t)bytes;
  ice_comm_sum(system->comm, &total, 1);
  return (double)total;
}

static ice_status measure(ice_model *model, bool sweeps_only, ice_error *err) {
  const ice_stress_balance *flow = &model->flow;
  ice_system *system = &model->state.system;
  const double nodes = (double)model->problem->mesh.nodes.total;
  if (!sweeps_only) {
    if (ice_model_solve(model, err)) return err->status;
    ice_say(system->comm->log, "Solve:   %.4g s to %.2e by %s, in %s %s and %s linear iterations",
            flow->seconds, flow->solve.residual, flow->solver->name,
            ice_count(flow->solve.iterations).text, flow->solver->iterations_are,
            ice_count(flow->solve.linear_iterations).text);
  }
  const double peak = sum_over_ranks(system, ice_system_peak_bytes(system));
  if (peak > 0)
    ice_say(system->comm->log, "Memory:  %s on the GPU, %.0f bytes per vertex",
            ice_bytes(peak).text, peak / nodes);

  const double moved = sum_over_ranks(system, system->backend->bytes_per_sweep(system->op)),
               seconds = time_sweep(system, err);
  const double bandwidth = copy_bandwidth(system, err);
  if (err->status) return err->status;
  ice_say(system->comm->log, "Sweep:   %.4g ms, moving %s, or %.0f bytes per vertex", 1e3 * seconds,
          ice_bytes(moved).text, moved / nodes);
  ice_say(system->comm->log, "Traffic: %.4g GB/s, which is %.0f%% of the %.4g GB/s of a copy",
          1e-9 * moved / seconds, 100 * moved / seconds / bandwidth, 1e-9 * bandwidth);
  return ICE_OK;
}

ice_status ice_command_bench(const ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  ice_problem problem;
  ice_processor processor;
  ice_model model = {0};
  if (!ice_problem_open(&problem, comm, ice_arguments_request(arguments), err) &&
      problem.deck.inversion.is_on)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: bench times one solve, and no inversion; give it the result of the fit",
             problem.deck.path);
  if (!err->status && !ice_model_read(&problem, &processor, err) &&
      !ice_model_plan(&model, &problem, &processor, err) && !ice_model_start(&model, err) &&
      !ice_model_begin_solve(&model, err)) {
    ice_say(comm->log, "Set-up:  %.4g s", ice_clock() - arguments->began);
    measure(&model, arguments->sweeps_only, err);
  }
  ice_model_free(&model);
  ice_problem_free(&problem);
  return err->status;
}
