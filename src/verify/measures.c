#include "verify/measures.h"

#include "base/log.h"
#include "model/model.h"
#include "output/result.h"

#include <stdlib.h>

ice_status ice_measure_velocity(ice_problem *problem, const ice_processor *processor,
                                ice_discrepancy *found, ice_error *err) {
  ice_field_free(&problem->mesh.fields[ICE_FIELD_VX]);
  ice_field_free(&problem->mesh.fields[ICE_FIELD_VY]);
  ice_stress_balance sim;
  ice_solution solution = {0};
  if (!ice_stress_balance_plan(&sim, problem, processor, err) &&
      !ice_stress_balance_start(&sim, err) && !ice_stress_balance_solve(&sim, err) &&
      !ice_result_collect(&sim, &solution, err))
    *found = ice_discrepancy_of(problem, (const double *[]){solution.vx, solution.vy}, ICE_FIELD_VX,
                                2, 1 / problem->deck.year);
  ice_result_free(&solution);
  ice_stress_balance_free(&sim);
  return err->status;
}

ice_status ice_measure_thickness(ice_problem *problem, const ice_processor *processor,
                                 ice_discrepancy *found, ice_error *err) {
  const double span = problem->deck.time.end - problem->deck.time.start;
  ice_stress_balance sim = {0};
  ice_model model;
  if (!ice_model_plan(&model, &sim, problem, processor, err) && !ice_model_start(&model, err))
    ice_model_begin(&model, err);
  while (!err->status && model.now.elapsed < span) ice_model_advance(&model, span, err);
  ice_progress_end(problem->comm->log);
  if (!err->status) {
    double *thickness = ice_result_fetch_scalars(
        &sim, ice_transport_values(&model.transport, ICE_FIELD_THICKNESS), ICE_AT_NODES);
    *found = ice_discrepancy_of(problem, (const double *[]){thickness}, ICE_FIELD_THICKNESS, 1, 1);
    free(thickness);
  }
  ice_model_free(&model);
  ice_stress_balance_free(&sim);
  return err->status;
}
