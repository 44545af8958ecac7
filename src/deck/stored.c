#include "deck/stored.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Leaves 0 if the file does not state it. */
static void read_density(ice_scope *scope, const ice_entry *entry, double *density,
                         ice_error *err) {
  ice_evaluation value;
  if (entry && !ice_scope_evaluate(scope, entry, &value, err)) *density = value.si;
}

/* The rule belongs to the level set, so a new one does not inherit it. A model that states no rule
 * has ISSM's. */
static ice_front_rule front_rule(const ice_deck *deck, const ice_deck_entries *stored) {
  const ice_source *levelset = &deck->fields[ICE_FIELD_ICE_LEVELSET];
  const bool reads_stored =
      levelset->program.variables >> (ICE_VARIABLE_FIELD + ICE_FIELD_ICE_LEVELSET) & 1;
  if (ice_deck_sets(deck, "geometry.front")) return deck->front;
  if (levelset->kind != ICE_SOURCE_NONE && !reads_stored) return ICE_FRONT_AT_EDGE;
  if (ice_entries_under(stored, "geometry.front")) return deck->front;
  return deck->stored.is_model ? ICE_FRONT_AT_LEVELSET : ICE_FRONT_AT_EDGE;
}

/* Takes from time.needs the keys that the deck gives. */
static void meet_needs(ice_deck *deck) {
  char *unmet = NULL, *rest = NULL;
  if (!deck->time.needs) return;
  for (char *key = strtok_r(deck->time.needs, ", ", &rest); key; key = strtok_r(NULL, ", ", &rest))
    if (!ice_deck_sets(deck, key)) ice_text_list(&unmet, key);
  free(deck->time.needs);
  deck->time.needs = unmet;
}

ice_friction_law ice_stored_friction_law(const ice_deck *deck) {
  const ice_key *key = ice_key_named("friction.law");
  const ice_entry *law = ice_entries_under(deck->stored_entries, key->name);
  for (int i = 0; law && key->choices[i]; i++)
    if (strcmp(key->choices[i], law->text) == 0) return i;
  return deck->physics.friction_law;
}

ice_status ice_stored_read(ice_deck *deck, ice_scope *scope, const ice_deck_entries *stored,
                           ice_error *err) {
  const ice_entry *ice = ice_entries_under(stored, "constants.ice_density");
  const ice_entry *water = ice_entries_under(stored, "constants.water_density");
  read_density(scope, ice, &deck->stored.ice_density, err);
  read_density(scope, water, &deck->stored.water_density, err);
  deck->stored.has_friction_law = ice_entries_under(stored, "friction.law") != NULL;
  deck->stored.is_model = ice && water && deck->stored.has_friction_law &&
                          ice_entries_under(stored, "grounding_line.friction");
  deck->front = front_rule(deck, stored);
  meet_needs(deck);
  return err->status;
}
