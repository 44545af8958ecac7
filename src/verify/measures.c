#include "verify/measures.h"

#include "base/log.h"
#include "model/model.h"
#include "output/result.h"

#include <stdlib.h>

ice_status ice_measure_velocity(ice_problem *problem, const ice_processor *processor,
                                ice_discrepancy *found, ice_error *err) {
  ice_field_free(&problem->mesh.fields[ICE_VX]);
  ice_field_free(&problem->mesh.fields[ICE_VY]);
  ice_simulation sim;
  ice_solution solution = {0};
  if (!ice_simulation_plan(&sim, problem, processor, err) && !ice_simulation_start(&sim, err) &&
      !ice_simulation_solve(&sim, err) && !ice_result_collect(&sim, &solution, err))
    *found = ice_discrepancy_of(problem, (const double *[]){solution.vx, solution.vy}, ICE_VX, 2,
                                1 / problem->deck.year);
  ice_result_free(&solution);
  ice_simulation_free(&sim);
  return err->status;
}

ice_status ice_measure_thickness(ice_problem *problem, const ice_processor *processor,
                                 ice_discrepancy *found, ice_error *err) {
  const double span = problem->deck.time.end - problem->deck.time.start;
  ice_simulation sim = {0};
  ice_evolution evolution;
  if (!ice_evolution_plan(&evolution, &sim, problem, processor, err) &&
      !ice_evolution_start(&evolution, err))
    ice_evolution_begin(&evolution, err);
  while (!err->status && evolution.now.elapsed < span) ice_evolution_advance(&evolution, span, err);
  ice_progress_end();
  if (!err->status) {
    double *thickness = ice_result_fetch_scalars(
        &sim, ice_sheet_values(&evolution.sheet, ICE_THICKNESS), ICE_AT_NODES);
    *found = ice_discrepancy_of(problem, (const double *[]){thickness}, ICE_THICKNESS, 1, 1);
    free(thickness);
  }
  ice_evolution_free(&evolution);
  ice_simulation_free(&sim);
  return err->status;
}
