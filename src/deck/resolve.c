/* Starting a deck, and resolving its layers into members. */
#include "base/memory.h"
#include "base/text.h"
#include "deck/conditions.h"
#include "deck/reader.h"
#include "deck/shadowing.h"
#include "deck/stored.h"
#include "deck/times.h"
#include "deck/token.h"
#include "deck/values.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_DECK = 1 << 20 }; /* [bytes] */

void ice_deck_start(ice_deck *deck, const char *name) {
  *deck = (ice_deck){.path = ice_text_copy(name), .entries = ice_alloc(1, sizeof *deck->entries)};
}

ice_status ice_deck_from_file(ice_deck *deck, const char *path, ice_error *err) {
  ice_deck_start(deck, path);
  char *bytes = ice_alloc(LARGEST_DECK + 1, 1);
  FILE *file = fopen(path, "rb");
  const size_t length = file ? fread(bytes, 1, LARGEST_DECK + 1, file) : 0;
  if (!file || ferror(file))
    ice_fail(err, ICE_BAD_INPUT, "%s: cannot be read (%s); check the path", path, strerror(errno));
  else if (length > LARGEST_DECK)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: this is no known kind of mesh, and too large for a deck, at over 1 MiB; keep "
             "data in an HDF5 file",
             path);
  else
    ice_entries_read(deck->entries, path, bytes, length, err);
  if (file) fclose(file);
  deck->bytes = ice_resize(bytes, (int64_t)length, 1);
  deck->n_bytes = length;
  return err->status;
}

ice_status ice_deck_from_bytes(ice_deck *deck, const char *name, const char *bytes, size_t count,
                               ice_error *err) {
  ice_deck_start(deck, name);
  return ice_entries_read(deck->entries, name, bytes, count, err);
}

void ice_deck_from_mesh(ice_deck *deck, const char *path) {
  ice_deck_start(deck, path);
  const ice_entry entry = {
      .key = ice_key_named("mesh.file"), .text = deck->path, .origin = deck->path};
  ice_error never = {0}; /* a first entry has nothing to clash with */
  deck->entries->layer++;
  ice_entries_add(deck->entries, &entry, &never);
}

ice_status ice_deck_set(ice_deck *deck, const char *assignment, ice_error *err) {
  return ice_entries_read_assignment(deck->entries, assignment, err);
}

void ice_deck_set_default(ice_deck *deck, const char *key, const char *value, ice_error *err) {
  if (err->status || ice_deck_sets(deck, key)) return;
  char *assignment = ice_text_format("%s=%s", key, value);
  ice_deck_set(deck, assignment, err);
  free(assignment);
}

char *ice_deck_mesh_file(const ice_deck *deck) {
  const ice_entry *file = ice_entries_under(deck->entries, "mesh.file");
  return file ? ice_text_copy(file->text) : NULL;
}

bool ice_deck_sets(const ice_deck *deck, const char *key) {
  return ice_entries_under(deck->entries, key) != NULL;
}

static bool is_used(const ice_deck_entries *entries, const char *name) {
  for (int i = 0; i < entries->count; i++)
    if (!entries->items[i].replaced && ice_text_mentions(entries->items[i].text, name)) return true;
  return false;
}

const char *ice_deck_idle_definition(const ice_deck *deck) {
  for (int i = 0; i < deck->entries->count; i++) {
    const ice_entry *entry = &deck->entries->items[i];
    if (entry->key->kind == ICE_KEY_DEFINITION && strcmp(entry->origin, "--set") == 0 &&
        !is_used(deck->entries, entry->name))
      return entry->name;
  }
  return NULL;
}

static ice_status check_mask(const ice_deck *deck, ice_error *err) {
  const ice_source *mask = &deck->mesh.raster.mask;
  const uint64_t fields = (((uint64_t)1 << ICE_FIELDS) - 1) << ICE_VARIABLE_FIELD;
  if (mask->kind == ICE_SOURCE_FILE ||
      (mask->program.variables >> ICE_VARIABLE_RASTER && !(mask->program.variables & fields)))
    return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: mesh.raster.mask must be a raster, or an expression that reads one and no "
                  "field; write {file: PATH, variable: NAME}, there or under define",
                  mask->origin ? mask->origin
                               : ice_entries_under(deck->entries, "mesh.raster")->origin);
}

static ice_status check_mesh(const ice_deck *deck, ice_error *err) {
  const ice_entry *file = ice_entries_under(deck->entries, "mesh.file");
  const ice_entry *raster = ice_entries_under(deck->entries, "mesh.raster");
  const ice_entry *rectangle = ice_entries_under(deck->entries, "mesh.rectangle");
  const ice_entry *any = file ? file : raster ? raster : rectangle;
  if (deck->mesh.is_given && any) {
    ice_fail(err, ICE_BAD_INPUT, "the mesh is also given as arrays; keep one of the two");
    return ice_entry_blame(any, err);
  }
  if (deck->mesh.is_given || file) return ICE_OK;
  if (raster) return check_mask(deck, err);
  if (!rectangle)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s:1: there is no mesh; add mesh.file, mesh.rectangle or mesh.raster",
                    deck->path);
  for (const ice_key *key = ice_keys; key->name; key++)
    if (ice_path_within(key->name, "mesh.rectangle") && !ice_deck_sets(deck, key->name))
      return ice_fail(err, ICE_BAD_INPUT, "%s: %s is missing; a rectangle needs x, y and spacing",
                      rectangle->origin, key->name);
  return ICE_OK;
}

static ice_status read_members(ice_deck *deck, ice_scope *scope, ice_error *err) {
  for (const ice_key *key = ice_keys; key->name && !err->status; key++)
    if (!ice_key_of_boundary(key)) ice_value_read(scope, key, NULL, deck, err);
  return err->status;
}

static ice_status read_rasters(ice_deck *deck, ice_scope *scope, ice_error *err) {
  for (int i = 0; i < deck->entries->count && !err->status; i++) {
    const ice_entry *entry = &deck->entries->items[i];
    if (entry->replaced || entry->key->kind != ICE_KEY_DEFINITION) continue;
    if (entry->part == ICE_PART_FILE)
      ice_value_read(scope, entry->key, entry->name, &deck->rasters[deck->n_rasters++], err);
    else if (!ice_entries_find(deck->entries, entry->key, entry->name, ICE_PART_FILE))
      ice_value_read(scope, entry->key, entry->name, deck, err); /* refuses a stray option */
  }
  return err->status;
}

/* `stored_entries` must outlive it. NULL on failure. */
static ice_scope *open_scope(const ice_deck *deck, const char *stored,
                             ice_deck_entries *stored_entries, ice_error *err) {
  const ice_entry *file = ice_entries_under(deck->entries, "mesh.file");
  if (stored)
    ice_entries_read_stored(stored_entries, file ? file->text : deck->path, stored, false, err);
  if (err->status) return NULL;
  ice_scope *scope = ice_scope_create(deck->entries, stored_entries, deck->rasters, err);
  if (!scope || !ice_shadowing_check(scope, deck->entries, err)) return scope;
  ice_scope_destroy(scope);
  return NULL;
}

static double peek_year(const ice_deck *deck, ice_scope *scope, const char *key, ice_error *err) {
  const ice_entry *entry = ice_entries_under(deck->entries, key);
  ice_evaluation value;
  return entry && scope && !ice_scope_evaluate(scope, entry, &value, err) ? value.in_deck_units
                                                                          : NAN;
}

ice_status ice_deck_peek_start(const ice_deck *deck, const char *stored, char **file, double *year,
                               double *start, ice_error *err) {
  const ice_entry *path = ice_entries_under(deck->entries, "start_from.file");
  if (!path)
    return ice_fail(err, ICE_BAD_INPUT, "%s: start_from.file is missing; name a result",
                    ice_entries_under(deck->entries, "start_from")->origin);
  *file = ice_text_copy(path->text);
  ice_deck_entries stored_entries = {0};
  ice_scope *scope = open_scope(deck, stored, &stored_entries, err);
  *year = peek_year(deck, scope, "start_from.year", err);
  *start = peek_year(deck, scope, "time.start", err);
  ice_scope_destroy(scope);
  ice_entries_free(&stored_entries);
  return err->status;
}

/* Conditions that came with the mesh file's forcing go before the deck's, and replace nothing. */
static void place_inherited_conditions(ice_deck *deck) {
  int n_inherited = 0;
  for (int i = 0; i < deck->n_conditions && deck->inherited_layer; i++) {
    ice_condition condition = deck->conditions[i];
    if (!condition.inherited && !ice_deck_inherits(deck, "boundaries.NAME.type", condition.name))
      continue;
    condition.inherited = true;
    condition.replaces_velocity = false;
    ice_condition *place = &deck->conditions[n_inherited];
    memmove(place + 1, place, (size_t)(i - n_inherited++) * sizeof *place);
    *place = condition;
  }
}

ice_status ice_deck_resolve(ice_deck *deck, const char *stored, ice_error *err) {
  deck->rasters = ice_alloc(ICE_MOST_RASTERS, sizeof *deck->rasters);
  deck->stored_entries = ice_alloc(1, sizeof *deck->stored_entries);
  ice_scope *scope = open_scope(deck, stored, deck->stored_entries, err);
  if (scope && !read_rasters(deck, scope, err) && !read_members(deck, scope, err) &&
      !ice_stored_read(deck, scope, deck->stored_entries, err) &&
      !ice_conditions_read(deck, scope, deck->stored_entries, err) && !ice_times_check(deck, err))
    check_mesh(deck, err);
  place_inherited_conditions(deck);
  ice_scope_destroy(scope);
  return err->status;
}

const ice_source *ice_deck_source(const ice_deck *deck, int index) {
  if (index < ICE_FIELDS) return &deck->fields[index];
  if ((index -= ICE_FIELDS) < deck->n_rasters) return &deck->rasters[index];
  if ((index -= deck->n_rasters) < deck->n_conditions) return &deck->conditions[index].where;
  if ((index -= deck->n_conditions) < 3 * deck->n_conditions)
    return &deck->conditions[index / 3].fixed[index % 3];
  return index == 3 * deck->n_conditions ? &deck->mesh.raster.mask : NULL;
}

static void free_entries(ice_deck_entries *entries) {
  if (entries) ice_entries_free(entries);
  free(entries);
}

void ice_deck_free(ice_deck *deck) {
  for (const ice_key *key = ice_keys; key->name; key++)
    if (!ice_key_of_boundary(key)) ice_value_free(key, deck);
  for (int i = 0; i < deck->n_rasters; i++) ice_source_free(&deck->rasters[i]);
  free(deck->rasters);
  ice_conditions_free(deck);
  free_entries(deck->entries);
  free_entries(deck->stored_entries);
  free_entries(deck->carried);
  free(deck->path);
  free(deck->bytes);
  *deck = (ice_deck){0};
}
