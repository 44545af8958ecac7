#include "setup/formula.h"

#include "base/memory.h"
#include "deck/expression.h"
#include "mesh/relocate.h"

_Static_assert((int)ICE_VARIABLES <= (int)ICE_MOST_INPUTS, "an expression may read every variable");

/* Takes over the copy, which stands in for the field's values unless it is NULL. */
static void add_values(ice_formula *formula, int variable, ice_field field, double unit,
                       double *copy) {
  formula->copies[formula->bound.n_inputs] = copy;
  formula->bound.inputs[formula->bound.n_inputs++] =
      (ice_input){copy ? copy : field.values, field.uniform, unit, (int16_t)variable, .stride = 1};
}

static void add_input(ice_formula *formula, int variable, ice_field field, double unit,
                      const ice_places *places) {
  if (!(formula->bound.program.variables >> variable & 1)) return;
  const bool moves = field.values && field.location != places->location;
  add_values(formula, variable, field, unit,
             moves ? ice_mesh_relocated(places->mesh, &field) : NULL);
}

static void add_raster(ice_formula *formula, const ice_source *raster, int index,
                       const ice_places *places, const ice_deck *deck, ice_error *err) {
  double **kept =
      places->kept && places->location == ICE_AT_NODES ? &places->kept->at_nodes[index] : NULL;
  if (kept && !*kept && !places->only) *kept = ice_rasters_sample(raster, NULL, places, deck, err);
  const ice_field shared = {.values = kept ? *kept : NULL};
  add_values(formula, ICE_VARIABLE_RASTER + index, shared, 1,
             shared.values ? NULL : ice_rasters_sample(raster, NULL, places, deck, err));
}

ice_status ice_formula_bind(ice_formula *formula, const ice_source *source, ice_quantity quantity,
                            const ice_places *places, const ice_deck *deck, ice_error *err) {
  const bool is_file = source->kind == ICE_SOURCE_FILE;
  if (source->kind != ICE_SOURCE_EXPRESSION) {
    *formula = (ice_formula){
        .bound = {is_file ? ice_program_variable(0) : ice_program_number(source->number),
                  .unit = 1}};
    if (is_file)
      add_values(formula, 0, (ice_field){0}, 1,
                 ice_rasters_sample(source, &quantity, places, deck, err));
    return err->status;
  }
  const ice_mesh *mesh = places->mesh;
  ice_program program = source->program;
  program.code = ice_duplicate(program.code, program.length, sizeof *program.code);
  *formula = (ice_formula){.bound = {program, .unit = ice_deck_unit_factor(quantity, deck->year)}};
  add_input(formula, ICE_VARIABLE_X, (ice_field){ICE_AT_NODES, 0, mesh->x}, 1, places);
  add_input(formula, ICE_VARIABLE_Y, (ice_field){ICE_AT_NODES, 0, mesh->y}, 1, places);
  add_input(formula, ICE_VARIABLE_T, ice_field_uniform(mesh->time), deck->year, places);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field_info *info = &ice_field_table[id];
    if (!ice_source_reads(source, id)) continue;
    if (mesh->fields[id].location == ICE_ABSENT && !ice_field_is_zero_by_default(id))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: the expression reads %s, which has no value yet; give %s without "
                      "reading this one back, or store it in the mesh file",
                      source->origin, info->name, info->key);
    add_input(formula, ICE_VARIABLE_FIELD + (int)id, mesh->fields[id],
              ice_deck_unit_factor(info->quantity, deck->year), places);
  }
  for (int i = 0; i < ICE_MOST_RASTERS && !err->status; i++)
    if (ice_source_reads_raster(source, i))
      add_raster(formula, &source->rasters[i], i, places, deck, err);
  return err->status;
}

void ice_formula_free(ice_formula *formula) {
  for (int i = 0; i < formula->bound.n_inputs; i++) free(formula->copies[i]);
  free(formula->bound.program.code);
}
