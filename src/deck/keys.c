#include "deck/keys.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char wildcard[] = "NAME";

const ice_key *ice_key_named(const char *name) {
  const ice_key *key = ice_keys;
  while (strcmp(key->name, name) != 0) key++;
  return key;
}

/* A name may hold dots, so it is whatever lies between the two fixed ends of the pattern. */
static bool matches(const char *pattern, const char *path, char **name) {
  const char *gap = strstr(pattern, wildcard);
  if (!gap) return strcmp(pattern, path) == 0;
  const char *ending = gap + strlen(wildcard);
  const size_t before = (size_t)(gap - pattern), fixed = before + strlen(ending);
  if (strlen(path) <= fixed || strncmp(path, pattern, before) != 0) return false;
  if (!ice_text_ends_with(path, ending)) return false;
  *name = ice_text_format("%.*s", (int)(strlen(path) - fixed), path + before);
  return true;
}

const ice_key *ice_key_match(const char *path, char **name) {
  *name = NULL;
  for (const ice_key *key = ice_keys; key->name; key++)
    if (matches(key->name, path, name)) return key;
  return NULL;
}

char *ice_key_path(const ice_key *key, const char *name) {
  const char *gap = strstr(key->name, wildcard);
  if (!gap || !name) return ice_text_copy(key->name);
  return ice_text_format("%.*s%s%s", (int)(gap - key->name), key->name, name,
                         gap + strlen(wildcard));
}

bool ice_path_within(const char *path, const char *section) {
  const size_t length = strlen(section);
  return strncmp(path, section, length) == 0 && (path[length] == '\0' || path[length] == '.');
}

bool ice_key_of_boundary(const ice_key *key) { return ice_path_within(key->name, "boundaries"); }

bool ice_key_takes_file(const ice_key *key) {
  return key->kind == ICE_KEY_FIELD || key->kind == ICE_KEY_FORMULA ||
         key->kind == ICE_KEY_DEFINITION;
}

char *ice_key_choices_text(const ice_key *key, const char *quote) {
  char *text = NULL;
  for (int i = 0; key->choices[i]; i++) {
    const char *joint = i == 0 ? "" : key->choices[i + 1] ? ", " : " or ";
    ice_text_append(&text, "%s%s%s%s", joint, quote, key->choices[i], quote);
  }
  return text;
}

typedef struct {
  double low, high;
  bool with_low, with_high;
} bounds;

static bounds bounds_of(const ice_key *key) {
  const char *text = key->range ? key->range : "(-inf, inf)";
  char *end = NULL;
  const double low = strtod(text + 1, &end), high = strtod(end + 1, &end);
  return (bounds){low, high, *text == '[', *end == ']'};
}

bool ice_key_accepts(const ice_key *key, double value) {
  if (isnan(value)) return ice_rule_allows_nan(key->rule);
  const bounds range = bounds_of(key);
  return (range.with_low ? value >= range.low : value > range.low) &&
         (range.with_high ? value <= range.high : value < range.high);
}

ice_phrase ice_key_range_text(const ice_key *key) {
  const bounds range = bounds_of(key);
  const char *above = range.with_low ? "at least" : "above";
  ice_phrase phrase = {"finite"};
  if (isfinite(range.high))
    snprintf(phrase.text, sizeof phrase.text, "%s %g and %s %g", above, range.low,
             range.with_high ? "at most" : "below", range.high);
  else if (isfinite(range.low))
    snprintf(phrase.text, sizeof phrase.text, "%s %g", above, range.low);
  return phrase;
}
