/* A deck's fields at points other than the mesh's vertices, such as those of a raster's cells. */
#ifndef ICE_SETUP_SURVEY_H
#define ICE_SETUP_SURVEY_H

#include "setup/problem_data.h"

typedef struct {
  const ice_problem *problem;
  ice_mesh cells; /* their points pose as nodes; a field is NaN where it has no data */
  const ice_cell_mask *off_mask; /* that the points lie outside of, or NULL */
  bool given[ICE_FIELDS];
} ice_survey;

/* For `count` points on this rank. The caller allocates their coordinates in `cells`, may put in
 * fields of its own, and frees that mesh. */
ice_survey ice_survey_of(const ice_problem *problem, int64_t count);

/* Collective. Evaluates or derives a field, unless it is there already. */
const ice_field *ice_survey_field(ice_survey *survey, ice_field_id id, ice_error *err);

/* Collective. The caller frees the values, even after a failure. */
double *ice_survey_evaluate(const ice_survey *survey, const ice_source *source,
                            ice_quantity quantity, const ice_cell_mask *off_mask, ice_error *err);

#endif
