#include "deck/values.h"

#include "base/text.h"
#include "deck/nearest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

_Static_assert(sizeof(ice_method) == sizeof(int), "choices are stored as int");

static ice_status read_real(ice_scope *scope, const ice_entry *entry, double *value,
                            ice_error *err) {
  ice_formula formula;
  if (!ice_scope_evaluate(scope, entry, &formula, err)) *value = formula.si;
  return err->status;
}

static ice_status read_interval(ice_scope *scope, const ice_entry *lower, double ends[2],
                                ice_error *err) {
  const ice_entry *upper = ice_scope_find(scope, lower->key, lower->name, ICE_PART_UPPER);
  if (read_real(scope, lower, &ends[0], err) || read_real(scope, upper, &ends[1], err))
    return err->status;
  if (ends[0] >= ends[1])
    ice_fail(err, ICE_BAD_INPUT, "[%.80s, %.80s] does not ascend; put the lower end first",
             lower->text, upper->text);
  return ice_entry_blame(lower, err);
}

static bool says_auto(const ice_key *key, const ice_entry *entry) {
  return key->allows_auto && strcmp(entry->text, "auto") == 0;
}

static ice_status read_integer(ice_scope *scope, const ice_key *key, const ice_entry *entry,
                               int64_t *value, ice_error *err) {
  double real = 0;
  if (!says_auto(key, entry) && read_real(scope, entry, &real, err)) return err->status;
  *value = (int64_t)real;
  return ICE_OK;
}

static ice_status read_choice(const ice_key *key, const ice_entry *entry, void *member,
                              ice_error *err) {
  const char *word = entry->text;
  if (strcasecmp(word, "true") == 0) word = "on";
  if (strcasecmp(word, "false") == 0) word = "off";
  ice_nearest nearest = {0};
  for (int index = 0; ice_key_choice(key, index).text[0]; index++) {
    const ice_phrase choice = ice_key_choice(key, index);
    ice_nearest_offer(&nearest, word, choice.text);
    if (strcmp(word, choice.text) != 0) continue;
    memcpy(member, &index, sizeof index);
    return ICE_OK;
  }
  char *choices = ice_key_choices_text(key, "");
  ice_fail(err, ICE_BAD_INPUT, "'%.80s' is not a choice; did you mean '%s'? (it takes %s)",
           entry->text, nearest.name, choices);
  free(choices);
  return ice_entry_blame(entry, err);
}

static ice_status read_source(ice_scope *scope, const ice_key *key, const ice_entry *entry,
                              ice_source *source, ice_error *err) {
  source->origin = ice_text_copy(entry->origin);
  if (says_auto(key, entry)) {
    source->kind = ICE_SOURCE_DERIVED;
    return ICE_OK;
  }
  if (strcmp(entry->text, "auto") == 0) {
    ice_fail(err, ICE_BAD_INPUT, "it cannot be derived from other fields; give its value");
    return ice_entry_blame(entry, err);
  }
  ice_formula formula;
  if (ice_scope_evaluate(scope, entry, &formula, err)) return err->status;
  source->kind = formula.program.code                ? ICE_SOURCE_EXPRESSION
                 : entry->layer == ICE_LAYER_DEFAULT ? ICE_SOURCE_DEFAULT
                                                     : ICE_SOURCE_NUMBER;
  source->number = formula.si;
  source->program = formula.program;
  return ICE_OK;
}

static ice_status read_file_source(const ice_key *key, const ice_entry *const parts[ICE_PARTS],
                                   ice_source *source, ice_error *err) {
  const ice_entry *file = parts[ICE_PART_FILE], *variable = parts[ICE_PART_VARIABLE],
                  *units = parts[ICE_PART_UNITS];
  double factor = 0; /* only the spelling is checked here, so any length of year will do */
  if (units && ice_unit_factor(key->quantity, units->text, 1, &factor, err))
    return ice_entry_blame(units, err);
  *source = (ice_source){.kind = ICE_SOURCE_FILE,
                         .file = ice_text_copy(file->text),
                         .variable = ice_text_copy(variable ? variable->text : key->variable),
                         .units = units ? ice_text_copy(units->text) : NULL,
                         .origin = ice_text_copy(file->origin)};
  return ICE_OK;
}

ice_status ice_value_read(ice_scope *scope, int index, const char *name, void *owner,
                          ice_error *err) {
  const ice_key key = ice_key_at(index);
  void *member = (char *)owner + key.offset;
  const ice_entry *parts[ICE_PARTS];
  for (ice_part part = 0; part < ICE_PARTS; part++)
    parts[part] = ice_scope_find(scope, index, name, part);
  if (parts[ICE_PART_FILE]) return read_file_source(&key, parts, member, err);
  for (ice_part part = ICE_PART_FILE; part < ICE_PARTS; part++)
    if (parts[part]) {
      ice_fail(err, ICE_BAD_INPUT, "there is no file to read it from; add 'file' beside it");
      return ice_entry_blame(parts[part], err);
    }

  const ice_entry *entry = parts[ICE_PART_VALUE];
  if (!entry) return ICE_OK;
  switch (key.kind) {
  case ICE_KEY_REAL: return read_real(scope, entry, member, err);
  case ICE_KEY_INTERVAL: return read_interval(scope, entry, member, err);
  case ICE_KEY_INTEGER: return read_integer(scope, &key, entry, member, err);
  case ICE_KEY_CHOICE: return read_choice(&key, entry, member, err);
  case ICE_KEY_TEXT:
  case ICE_KEY_PATH: *(char **)member = ice_text_copy(entry->text); break;
  case ICE_KEY_FORMULA:
  case ICE_KEY_FIELD: return read_source(scope, &key, entry, member, err);
  case ICE_KEY_DEFINITION: break;
  }
  return ICE_OK;
}

void ice_value_free(const ice_key *key, void *owner) {
  void *member = (char *)owner + key->offset;
  if (key->kind == ICE_KEY_TEXT || key->kind == ICE_KEY_PATH) free(*(char **)member);
  if (key->kind != ICE_KEY_FORMULA && key->kind != ICE_KEY_FIELD) return;
  const ice_source *source = member;
  free(source->program.code);
  free(source->file);
  free(source->variable);
  free(source->units);
  free(source->origin);
}
