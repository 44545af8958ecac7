#include "deck/paths.h"

#include "base/text.h"
#include "deck/nearest.h"
#include "deck/syntax.h"

#include <stdlib.h>
#include <string.h>

static const char boundaries[] = "boundaries.";

static bool is_option(const char *path, const ice_key *key, ice_part part) {
  const char *rest = ice_path_within(path, key->name) ? path + strlen(key->name) : "";
  return key->kind == ICE_KEY_FIELD && *rest && strcmp(rest + 1, ice_option_names[part]) == 0;
}

bool ice_path_to_entry(const char *path, ice_entry *entry) {
  entry->part = ICE_PART_VALUE;
  entry->key = ice_key_match(path, &entry->name);
  if (entry->key >= 0) return true;
  for (entry->key = 0; entry->key < ice_key_count(); entry->key++) {
    const ice_key key = ice_key_at(entry->key);
    for (entry->part = ICE_PART_FILE; entry->part < ICE_PARTS; entry->part++)
      if (is_option(path, &key, entry->part)) return true;
  }
  return false;
}

bool ice_path_is_section(const char *path) {
  for (int index = 0; index < ice_key_count(); index++)
    if (ice_path_within(ice_key_at(index).name, path)) return true;
  return false;
}

bool ice_path_names_boundary(const char *path) {
  return strncmp(path, boundaries, strlen(boundaries)) == 0 && path[strlen(boundaries)];
}

/* What seems to stand for NAME in a path that matches no key: all between its first and last dots.
 */
static char *likely_name(const char *path) {
  const char *first = strchr(path, '.'), *last = strrchr(path, '.');
  if (first == last) return NULL;
  return ice_text_format("%.*s", (int)(last - first - 1), first + 1);
}

static void offer_options(ice_nearest *nearest, const char *path, const ice_key *key) {
  for (ice_part part = ICE_PART_FILE; part < ICE_PARTS; part++) {
    char *option = ice_text_format("%s.%s", key->name, ice_option_names[part]);
    ice_nearest_offer(nearest, path, option);
    free(option);
  }
}

/* Offers a key, after each of the sections that it lies in. */
static void offer_key(ice_nearest *nearest, const char *path, const ice_key *key,
                      const char *name) {
  char *full = ice_key_path(key, name);
  for (char *dot = strchr(full, '.'); dot; dot = strchr(dot + 1, '.')) {
    *dot = '\0';
    if (ice_path_is_section(full)) ice_nearest_offer(nearest, path, full);
    *dot = '.';
  }
  ice_nearest_offer(nearest, path, full);
  free(full);
}

ice_status ice_path_refuse(const char *path, ice_error *err) {
  if (strstr(path, ICE_NO_BREAK_SPACE))
    return ice_fail(err, ICE_BAD_INPUT,
                    "the key '%.300s' has a no-break space; type ordinary spaces", path);
  if (!ice_path_names_boundary(path) && strpbrk(path, ":="))
    return ice_fail(err, ICE_BAD_INPUT,
                    "unknown key '%.300s'; write 'key: value', with a space after the colon", path);
  ice_nearest nearest = {0};
  char *name = likely_name(path);
  for (int index = 0; index < ice_key_count(); index++) {
    const ice_key key = ice_key_at(index);
    if (ice_path_names_boundary(path) && !ice_key_of_boundary(&key)) continue;
    offer_key(&nearest, path, &key, ice_key_of_boundary(&key) ? name : NULL);
    if (key.kind == ICE_KEY_FIELD && ice_path_within(path, key.name)) {
      nearest = (ice_nearest){0};
      offer_options(&nearest, path, &key);
      break;
    }
  }
  free(name);
  return ice_fail(err, ICE_BAD_INPUT,
                  "unknown key '%.300s'; did you mean '%s'? ('icestream keys' lists them all)",
                  path, nearest.name);
}
