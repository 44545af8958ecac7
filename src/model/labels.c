#include "model/labels.h"

#include "io/packing.h"
#include "model/formula.h"

#include <string.h>
#include <strings.h>

bool ice_is_marked_as_labels(const ice_dataset *dataset) {
  static const char *const endings[] = {"mask", "basins", "basinnumber"};
  const size_t length = strlen(dataset->name);
  for (int i = 0; i < ICE_COUNT(endings); i++)
    if (length >= strlen(endings[i]) &&
        strcasecmp(dataset->name + length - strlen(endings[i]), endings[i]) == 0)
      return true;
  return ice_attributes_find(&dataset->attributes, "flag_values") ||
         ice_attributes_find(&dataset->attributes, "flag_meanings");
}

static bool is_physical(const char *unit) {
  static const char *const blanks[] = {"", "-", "flag", "n/a", "id", "index", "class", "category"};
  for (int i = 0; i < ICE_COUNT(blanks); i++)
    if (!unit || strcasecmp(unit, blanks[i]) == 0) return false;
  ice_quantity measured = ICE_PURE_NUMBER;
  return !ice_unit_identify(unit, &measured) || measured != ICE_PURE_NUMBER ||
         ice_unit_needs_no_conversion(unit);
}

static bool is_variable(ice_instruction step, int variable) {
  return step.operation == ICE_OP_VARIABLE && step.operand == variable;
}

/* 0 is left out, as measurements are compared with it too. */
static bool is_label(ice_instruction step) {
  return step.operation == ICE_OP_NUMBER && step.number > 0 && step.number == floor(step.number);
}

static bool compares_with_label(const ice_program *program, int variable) {
  for (int i = 2; i < program->length; i++) {
    const ice_instruction a = program->code[i - 2], b = program->code[i - 1];
    const int32_t operation = program->code[i].operation;
    if ((operation == ICE_OP_EQUAL || operation == ICE_OP_UNEQUAL) &&
        ((is_variable(a, variable) && is_label(b)) || (is_label(a) && is_variable(b, variable))))
      return true;
  }
  return false;
}

/* Many tools store whole numbers as floats. A test such as basin == 11 shows what they are. */
static bool is_used_as_labels(const ice_deck *deck, const ice_source *source) {
  for (int raster = 0; raster < deck->n_rasters; raster++) {
    if (strcmp(deck->rasters[raster].key, source->key) != 0) continue;
    const ice_source *reader = NULL;
    for (int i = 0; (reader = ice_deck_source(deck, i)); i++)
      if (ice_source_reads_raster(reader, raster) &&
          compares_with_label(&reader->program, ICE_VARIABLE_RASTER + raster))
        return true;
  }
  return false;
}

bool ice_holds_labels(const ice_deck *deck, const ice_source *source, const ice_dataset *dataset,
                      const ice_quantity *quantity) {
  if (source->raster.sampling == ICE_SAMPLE_BILINEAR) return false;
  if (ice_is_marked_as_labels(dataset)) return true;
  const ice_packing packing = ice_packing_of(dataset);
  if (ice_is_packed(&packing) || is_physical(source->units) ||
      is_physical(ice_attributes_text(&dataset->attributes, "units")))
    return false;
  /* A field such as the bed lends its own unit to numbers that have none, but bytes are too few. */
  if (quantity && *quantity != ICE_PURE_NUMBER && *quantity != ICE_LEVELSET)
    return dataset->bytes == 1;
  return dataset->type == ICE_INTEGERS || (!quantity && is_used_as_labels(deck, source));
}
