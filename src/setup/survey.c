#include "setup/survey.h"

#include "base/memory.h"
#include "setup/formula.h"
#include "setup/geometry.h"

ice_survey ice_survey_of(const ice_problem *problem, int64_t count) {
  ice_survey survey = {problem,
                       {.comm = problem->comm, .nodes.count = count, .time = problem->mesh.time},
                       .off_mask = NULL};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    survey.given[id] = ice_geometry_is_given(&problem->deck, id);
  return survey;
}

double *ice_survey_evaluate(const ice_survey *survey, const ice_source *source,
                            ice_quantity quantity, const ice_cell_mask *off_mask, ice_error *err) {
  const ice_places places = {&survey->cells, ICE_AT_NODES, .allows_gaps = true,
                             .off_mask = off_mask};
  const int64_t count = survey->cells.nodes.count;
  ice_formula formula;
  double *values =
      ice_formula_bind(&formula, source, quantity, &places, &survey->problem->deck, err)
          ? ice_alloc(count, sizeof *values)
          : ice_formula_values(&formula, count);
  ice_formula_free(&formula);
  return values;
}

/* The mesh has been given the same fields, so they do not read each other in a circle. */
const ice_field *ice_survey_field(ice_survey *survey, ice_field_id id, ice_error *err) {
  const ice_problem *problem = survey->problem;
  const ice_source *source = &problem->deck.fields[id];
  ice_field *field = &survey->cells.fields[id];
  if (field->location || err->status) return field;
  const ice_derivation *derivation =
      survey->given[id] ? NULL : ice_geometry_derivation(survey->given, id);
  if (derivation) {
    for (int i = 0; i < ICE_COUNT(derivation->inputs); i++)
      ice_survey_field(survey, derivation->inputs[i], err);
    ice_geometry_derive(&survey->cells, &problem->deck.physics, derivation);
  } else if (survey->given[id] && !problem->is_stored[id]) {
    for (ice_field_id input = 0; input < ICE_FIELDS; input++)
      if (input != id && ice_source_reads(source, input)) ice_survey_field(survey, input, err);
    double *values =
        ice_survey_evaluate(survey, source, ice_field_table[id].quantity, survey->off_mask, err);
    *field = (ice_field){.location = ICE_AT_NODES, .values = values};
  } else {
    *field = ice_field_uniform(ice_field_is_zero_by_default(id) ? 0 : NAN);
  }
  /* Maps of thickness often have gaps wherever there is no ice. */
  for (int64_t i = 0; id == ICE_FIELD_THICKNESS && field->values && i < survey->cells.nodes.count;
       i++)
    if (isnan(field->values[i])) field->values[i] = 0;
  return field;
}
