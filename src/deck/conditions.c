#include "deck/conditions.h"

#include "base/memory.h"
#include "base/text.h"
#include "deck/values.h"

#include <string.h>

static const ice_entry *first_mention(const ice_deck_entries *entries, const char *name) {
  return ice_entries_first_named(entries, "boundaries", name);
}

static const ice_entry *type_of(const ice_deck_entries *entries, const char *name) {
  return ice_entries_find(entries, ice_key_named("boundaries.NAME.type"), name, ICE_PART_VALUE);
}

static ice_condition *add_condition(ice_deck *deck, ice_scope *scope, const ice_entry *type,
                                    ice_error *err) {
  deck->conditions = ice_resize(deck->conditions, deck->n_conditions + 1, sizeof *deck->conditions);
  ice_condition *condition = &deck->conditions[deck->n_conditions++];
  *condition =
      (ice_condition){.name = ice_text_copy(type->name), .origin = ice_text_copy(type->origin)};
  for (const ice_key *key = ice_keys; key->name && !err->status; key++)
    if (ice_key_of_boundary(key)) ice_value_read(scope, key, type->name, condition, err);
  return condition;
}

static ice_status check_velocity(const ice_condition *condition, ice_error *err) {
  const bool has_vx = condition->fixed[0].kind != ICE_SOURCE_NONE;
  const bool has_vy = condition->fixed[1].kind != ICE_SOURCE_NONE;
  if (condition->type == ICE_BC_VELOCITY && !has_vx && !has_vy)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "%s: boundaries.%s: its type is velocity, but none is given; add vx, vy or both",
        condition->origin, condition->name);
  if (condition->type != ICE_BC_VELOCITY && (has_vx || has_vy))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: boundaries.%s.%s: only the type velocity takes it; remove it, or change "
                    "the type",
                    condition->fixed[has_vx ? 0 : 1].origin, condition->name, has_vx ? "vx" : "vy");
  return ICE_OK;
}

/* A stored type is not enough here: a lone vx would silently set free the stored vy. */
static ice_status add_own_condition(ice_deck *deck, ice_scope *scope, const ice_entry *mention,
                                    const ice_deck_entries *stored, ice_error *err) {
  const ice_entry *type = type_of(deck->entries, mention->name);
  const ice_entry *stored_type = type_of(stored, mention->name);
  if (!type)
    return ice_fail(err, ICE_BAD_INPUT, "%s: boundaries.%s: it has no type; add type: velocity%s",
                    mention->origin, mention->name,
                    stored_type ? " and every component to be fixed, since this replaces the "
                                  "whole of the mesh file's condition"
                                : "");
  ice_condition *condition = add_condition(deck, scope, type, err);
  condition->replaces_velocity = stored_type && strcmp(stored_type->text, "velocity") == 0;
  if (err->status || ice_deck_inherits(deck, "boundaries.NAME.type", mention->name))
    return err->status; /* the mesh file has what is left out */
  return check_velocity(condition, err);
}

ice_status ice_conditions_read(ice_deck *deck, ice_scope *scope, const ice_deck_entries *stored,
                               ice_error *err) {
  deck->conditions = ice_alloc(0, sizeof *deck->conditions); /* C leaves NULL + 0 undefined */
  for (int i = 0; i < stored->count && !err->status; i++) {
    const ice_entry *entry = &stored->items[i];
    if (ice_key_of_boundary(entry->key) && !first_mention(deck->entries, entry->name))
      add_condition(deck, scope, entry, err)->inherited = true;
  }
  for (int i = 0; i < deck->entries->count && !err->status; i++) {
    const ice_entry *entry = &deck->entries->items[i];
    if (ice_key_of_boundary(entry->key) && first_mention(deck->entries, entry->name) == entry)
      add_own_condition(deck, scope, entry, stored, err);
  }
  return err->status;
}

void ice_conditions_free(ice_deck *deck) {
  for (int i = 0; i < deck->n_conditions; i++) {
    for (const ice_key *key = ice_keys; key->name; key++)
      if (ice_key_of_boundary(key)) ice_value_free(key, &deck->conditions[i]);
    free(deck->conditions[i].name);
    free(deck->conditions[i].origin);
  }
  free(deck->conditions);
}
