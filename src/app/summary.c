#include "app/summary.h"

#include "app/status.h"
#include "base/log.h"
#include "base/memory_limits.h"
#include "base/text.h"
#include "io/common/atomic_file.h"

#include <stdlib.h>

static void add_text(char **json, const char *name, const char *value) {
  ice_text_append(json, "  \"%s\": ", name);
  ice_text_append_json(json, value);
  ice_text_append(json, ",\n");
}

static void add_number(char **json, const char *name, double value) {
  if (value == floor(value) && fabs(value) < 1e18)
    ice_text_append(json, "  \"%s\": %.0f,\n", name, value);
  else
    ice_text_append(json, "  \"%s\": %s,\n", name,
                    isfinite(value) ? ice_exact(value).text : "null");
}

static void add_solve(char **json, const ice_model *model) {
  const ice_stress_balance *flow = &model->flow;
  add_text(json, "backend", model->processor->backend->name);
  add_text(json, "device", model->processor->device.description);
  add_text(json, "method", flow->solver->name);
  ice_text_append(json, "  \"converged\": %s,\n",
                  ice_stress_balance_has_converged(flow) ? "true" : "false");
  add_number(json, "relative_residual", flow->solve.residual);
  add_number(json, "iterations", (double)flow->solve.iterations);
  add_number(json, "linear_iterations", (double)flow->solve.linear_iterations);
  const ice_fit_record *fit = model->inversion.record;
  if (fit) {
    add_number(json, "inversion_steps", (double)fit->steps);
    add_number(json, "linear_solves", (double)fit->linear_solves);
    add_number(json, "mean_misfit", fit->history[ICE_FIT_MEAN_MISFIT][fit->steps]);
    add_number(json, "rms_misfit", fit->history[ICE_FIT_RMS_MISFIT][fit->steps]);
  }
  add_number(json, "loose_ice_volume", ice_model_iceberg_volume(model));
  add_number(json, "setup_seconds", model->setup_seconds);
  add_number(json, "solve_seconds", flow->seconds);
}

static char *compose(const ice_run_paths *paths, const ice_problem *problem, const ice_model *model,
                     const double seconds[ICE_PHASES], const ice_error *ending) {
  const ice_traffic traffic = *ice_comm_traffic();
  double peaks[] = {ice_memory_peak(),
                    ice_system_peak_bytes(&model->state.system),
                    (double)traffic.exchanges,
                    (double)traffic.reductions,
                    (double)traffic.in_linear_iterations,
                    traffic.wait_seconds};
  ice_comm_max_real(problem->comm, peaks, ICE_COUNT(peaks));
  const ice_status status = ending->status;
  const bool has_steps =
      problem->deck.time.evolves && (model->steps > 0 || !ice_model_is_solving(model));
  const bool has_result =
      !ice_inversion_is_pending(&model->inversion) &&
      (!status || status == ICE_NOT_CONVERGED || (status == ICE_STOPPED && has_steps));

  char *json = ice_text_copy("{\n");
  add_text(&json, "version", ICESTREAM_VERSION);
  add_text(&json, "input", problem->deck.path);
  add_text(&json, "title", problem->deck.title);
  add_text(&json, "status", ice_endings[status].name);
  add_number(&json, "exit_status", ice_endings[status].exit_status);
  add_text(&json, "message", status ? ending->message : NULL);
  add_text(&json, "result", has_result ? paths->result : NULL);
  add_text(&json, "checkpoint", seconds[ICE_PHASE_CHECKPOINT] > 0 ? paths->checkpoint : NULL);
  add_number(&json, "ranks", problem->comm->size);
  add_number(&json, "vertices", (double)problem->mesh.nodes.total);
  add_number(&json, "triangles", (double)problem->mesh.faces.total);
  if (model->flow.solver) add_solve(&json, model);
  if (model->flow.solver && problem->deck.time.evolves) {
    add_number(&json, "year", ice_model_year(model));
    add_number(&json, "steps", model->steps);
  }
  static const char *const peak_names[ICE_COUNT(peaks)] = {
      "peak_host_bytes", "peak_gpu_bytes", "exchanges", "reductions", "waits_in_linear_iterations",
      "wait_seconds"};
  for (int i = 0; i < ICE_COUNT(peaks); i++) add_number(&json, peak_names[i], peaks[i]);

  static const char *const phases[ICE_PHASES] = {"read",  "partition",  "upload",
                                                 "solve", "checkpoint", "write"};
  double total = 0;
  ice_text_append(&json, "  \"seconds\": {");
  for (int phase = 0; phase < ICE_PHASES; phase++) {
    ice_text_append(&json, "\"%s\": %.6f, ", phases[phase], seconds[phase]);
    total += seconds[phase];
  }
  ice_text_append(&json, "\"total\": %.6f}\n}\n", total);
  return json;
}

void ice_summary_write(const ice_run_paths *paths, const ice_problem *problem,
                       const ice_model *model, const double seconds[ICE_PHASES], ice_error *err) {
  char *json = compose(paths, problem, model, seconds, err);
  ice_error unwritten = {0};
  if (ice_path_check_kind(problem->comm, paths->summary, ICE_SUMMARY_FILE, false, &unwritten) ||
      ice_atomic_file_write_text(problem->comm, paths->summary, json, &unwritten)) {
    if (err->status) ice_warn(problem->comm->log, "%s", unwritten.message);
    ice_fail(err, unwritten.status, "%s", unwritten.message);
  }
  free(json);
}
