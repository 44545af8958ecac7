#include "deck/nearest.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char *last_segment(const char *key) {
  const char *dot = strrchr(key, '.');
  return dot ? dot + 1 : key;
}

/* An abbreviation counts as one typo. */
static int64_t typos(const char *word, const char *name) {
  const int distance = ice_text_distance(word, name);
  const bool abbreviates = strlen(word) >= 3 && strncmp(word, name, strlen(word)) == 0;
  return abbreviates ? ice_min(distance, 1) : distance;
}

void ice_nearest_offer(ice_nearest *nearest, const char *word, const char *name) {
  char typed[sizeof nearest->name], meant[sizeof nearest->name];
  snprintf(typed, sizeof typed, "%s", word);
  snprintf(meant, sizeof meant, "%s", name);
  const int64_t if_misspelt = 2 * typos(typed, meant);
  const int64_t if_misplaced = 1 + 6 * typos(last_segment(typed), last_segment(meant));
  const int distance = (int)ice_min(if_misspelt, if_misplaced);
  if (nearest->name[0] && distance >= nearest->distance) return;
  memcpy(nearest->name, meant, sizeof meant);
  nearest->distance = distance;
}

bool ice_error_name_character(const char *text, ice_error *err) {
  int at = 0;
  uint32_t code = 0;
  while (text[at] && !(text[at] & 0x80)) at++;
  if (!text[at] || !ice_text_decode(text + at, &code)) return false;
  const size_t used = strlen(err->message);
  snprintf(err->message + used, sizeof err->message - used,
           " (character %d of '%.*s' is not ASCII, but U+%04" PRIX32 ")", at + 1,
           (int)ice_min((int64_t)strcspn(text, "\n"), 200), text, code);
  return true;
}
