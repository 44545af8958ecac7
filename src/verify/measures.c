#include "verify/measures.h"

#include "model/stepping.h"
#include "state/transfer.h"

#include <stdlib.h>

/* To the end, if it has one. Free the model even if this fails. */
static ice_status run(ice_model *model, const ice_problem *problem, const ice_processor *processor,
                      ice_error *err) {
  const double span =
      problem->deck.time.evolves ? problem->deck.time.end - problem->deck.time.start : 0;
  if (!ice_model_plan(model, problem, processor, err)) ice_model_start(model, err);
  while (!err->status && (model->stage != ICE_SOLVED || model->now.elapsed < span))
    ice_model_advance(model, span, err);
  ice_progress_end(problem->comm->log);
  return err->status;
}

ice_status ice_measure_velocity(ice_problem *problem, const ice_processor *processor,
                                ice_discrepancy *found, ice_error *err) {
  ice_field_free(&problem->mesh.fields[ICE_FIELD_VX]);
  ice_field_free(&problem->mesh.fields[ICE_FIELD_VY]);
  ice_model model;
  if (!run(&model, problem, processor, err)) {
    double *u[2];
    for (int i = 0; i < 2; i++)
      u[i] = ice_export_new(&model.state.system, ice_component(model.state.sheet.velocity, i),
                            ICE_AT_NODES);
    *found = ice_discrepancy_of(problem, (const double *const *)u, ICE_FIELD_VX, 2,
                                1 / problem->deck.year);
    for (int i = 0; i < 2; i++) free(u[i]);
  }
  ice_model_free(&model);
  return err->status;
}

ice_status ice_measure_thickness(ice_problem *problem, const ice_processor *processor,
                                 ice_discrepancy *found, ice_error *err) {
  ice_model model;
  if (!run(&model, problem, processor, err)) {
    double *thickness = ice_export_new(
        &model.state.system, ice_scalars(ice_sheet_values(&model.state.sheet, ICE_FIELD_THICKNESS)),
        ICE_AT_NODES);
    *found = ice_discrepancy_of(problem, (const double *[]){thickness}, ICE_FIELD_THICKNESS, 1, 1);
    free(thickness);
  }
  ice_model_free(&model);
  return err->status;
}
