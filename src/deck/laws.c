/* Laws can come from a mesh file that the user has never looked into, so a run lists them. */
#include "base/text.h"
#include "deck/entries.h"

#include <stdlib.h>

/* Appends nothing for a number that is at its default, or a choice that is left open. */
static void list_setting(char **list, const ice_deck *deck, const ice_key *key) {
  const void *member = (const char *)deck + key->offset;
  const char *comma = *list ? ", " : "";
  if (key->kind == ICE_KEY_CHOICE) {
    if (strcmp(key->choices[*(const int *)member], "auto") == 0) return;
    ice_text_append(list, "%s%s %s", comma, key->name, key->choices[*(const int *)member]);
  } else if (key->kind == ICE_KEY_REAL) {
    const double in_deck_units =
        *(const double *)member / ice_deck_unit_factor(key->quantity, deck->year);
    if (fabs(in_deck_units - strtod(key->preset, NULL)) > 1e-12 * in_deck_units)
      ice_text_append(list, "%s%s %.9g", comma, key->name, in_deck_units);
  }
}

static bool is_in_force(const ice_deck *deck, const ice_key *key) {
  const bool is_of_time =
      ice_path_within(key->name, "time") || ice_path_within(key->name, "calving") ||
      ice_path_within(key->name, "front") || ice_path_within(key->name, "grounding_line.melt") ||
      ice_path_within(key->name, "grounding_line.moves");
  return key->inherited && !ice_key_of_boundary(key) && (deck->time.evolves || !is_of_time);
}

char *ice_deck_describe_laws(const ice_deck *deck) {
  enum { GIVEN, STORED, PRESET, FORCING, ORIGINS };
  char *lists[ORIGINS] = {0}, *text = NULL;
  for (const ice_key *key = ice_keys; key->name; key++) {
    if (!is_in_force(deck, key)) continue;
    const int origin = ice_entries_find(deck->entries, key, NULL, ICE_PART_VALUE)          ? GIVEN
                       : ice_entries_find(deck->stored_entries, key, NULL, ICE_PART_VALUE) ? STORED
                                                                                           : PRESET;
    list_setting(&lists[origin], deck, key);
  }
  for (int i = 0; i < deck->entries->count; i++) {
    const ice_entry *entry = &deck->entries->items[i];
    const ice_key *key = entry->key;
    if (entry->layer != deck->inherited_layer || entry->part > ICE_PART_FILE || key->choices)
      continue;
    char *path = ice_key_path(key, entry->name);
    ice_text_append(&lists[FORCING], "%s%s = %.100s", lists[FORCING] ? "; " : "", path,
                    entry->text);
    free(path);
  }
  if (lists[GIVEN]) ice_text_append(&text, "\nLaws that are set: %s", lists[GIVEN]);
  if (lists[STORED]) ice_text_append(&text, "\nLaws from %s: %s", deck->mesh.file, lists[STORED]);
  if (lists[PRESET]) ice_text_append(&text, "\nLaws by default: %s", lists[PRESET]);
  if (lists[FORCING])
    ice_text_append(&text, "\nForcing from %s: %s", deck->mesh.file, lists[FORCING]);
  for (int i = 0; i < ORIGINS; i++) free(lists[i]);
  return text;
}
