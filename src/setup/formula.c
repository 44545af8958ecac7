#include "setup/formula.h"

#include "mesh/relocate.h"

#include <stdlib.h>

static void add_input(ice_formula *formula, int variable, ice_field field, double unit,
                      const ice_mesh *mesh, ice_location location) {
  if (!(formula->source->program.variables >> variable & 1)) return;
  ice_formula_input *input = &formula->inputs[formula->n_inputs++];
  *input = (ice_formula_input){variable, field, unit, NULL};
  if (field.values && field.location != location)
    input->field.values = input->copy = ice_mesh_relocated(mesh, &field);
}

static bool is_zero_by_default(ice_field_id id) {
  return id == ICE_FIELD_SEA_LEVEL || id == ICE_FIELD_VX || id == ICE_FIELD_VY ||
         ice_field_is_source(id);
}

static void add_raster(ice_formula *formula, int variable, const ice_source *raster,
                       const ice_quantity *quantity, const ice_places *places, const ice_deck *deck,
                       ice_error *err) {
  double *values = ice_rasters_sample(raster, quantity, places, deck, err);
  formula->inputs[formula->n_inputs++] =
      (ice_formula_input){variable, {places->location, 0, values}, 1, values};
}

static void add_named_raster(ice_formula *formula, int index, const ice_places *places,
                             const ice_deck *deck, ice_error *err) {
  const ice_source *raster = &formula->source->rasters[index];
  const int variable = ICE_VARIABLE_RASTER + index;
  double **kept =
      places->kept && places->location == ICE_AT_NODES ? &places->kept->at_nodes[index] : NULL;
  if (kept && !*kept && !places->only) *kept = ice_rasters_sample(raster, NULL, places, deck, err);
  if (kept && *kept)
    add_input(formula, variable, (ice_field){ICE_AT_NODES, 0, *kept}, 1, places->mesh,
              ICE_AT_NODES);
  else
    add_raster(formula, variable, raster, NULL, places, deck, err);
}

ice_status ice_formula_bind(ice_formula *formula, const ice_source *source, ice_quantity quantity,
                            const ice_places *places, const ice_deck *deck, ice_error *err) {
  const ice_mesh *mesh = places->mesh;
  const ice_location location = places->location;
  const double year = deck->year;
  *formula = (ice_formula){.source = source, .unit = ice_deck_unit_factor(quantity, year)};
  if (source->kind == ICE_SOURCE_FILE) add_raster(formula, 0, source, &quantity, places, deck, err);
  if (source->kind != ICE_SOURCE_EXPRESSION) return err->status;
  add_input(formula, ICE_VARIABLE_X, (ice_field){ICE_AT_NODES, 0, mesh->x}, 1, mesh, location);
  add_input(formula, ICE_VARIABLE_Y, (ice_field){ICE_AT_NODES, 0, mesh->y}, 1, mesh, location);
  add_input(formula, ICE_VARIABLE_T, ice_field_uniform(mesh->time), year, mesh, location);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field_info *info = &ice_field_table[id];
    if (!ice_source_reads(source, id)) continue;
    if (mesh->fields[id].location == ICE_ABSENT && !is_zero_by_default(id))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: the expression reads %s, which has no value yet; give %s without "
                      "reading this one back, or store it in the mesh file",
                      source->origin, info->name, info->key);
    add_input(formula, ICE_VARIABLE_FIELD + (int)id, mesh->fields[id],
              ice_deck_unit_factor(info->quantity, year), mesh, location);
  }
  for (int i = 0; i < ICE_MOST_RASTERS && !err->status; i++)
    if (ice_source_reads_raster(source, i)) add_named_raster(formula, i, places, deck, err);
  return err->status;
}

void ice_formula_free(ice_formula *formula) {
  for (int i = 0; i < formula->n_inputs; i++) free(formula->inputs[i].copy);
  formula->n_inputs = 0;
}

double ice_formula_at(const ice_formula *formula, ice_global index) {
  if (formula->source->kind == ICE_SOURCE_FILE) return formula->inputs[0].copy[index];
  if (formula->source->kind != ICE_SOURCE_EXPRESSION) return formula->source->number;
  double variables[ICE_VARIABLES] = {0};
  for (const ice_formula_input *in = formula->inputs; in < formula->inputs + formula->n_inputs;
       in++)
    variables[in->variable] = ice_field_at(&in->field, index) / in->unit;
  return ice_program_run(&formula->source->program, variables) * formula->unit;
}
