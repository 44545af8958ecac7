#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(char **text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int64_t used = *text ? (int64_t)strlen(*text) : 0;
  const int64_t size = ice_max(vsnprintf(NULL, 0, format, arguments), 0) + 1;
  *text = ice_resize(*text, used + size, 1);
  vsnprintf(*text + used, (size_t)size, format, again);
  va_end(again);
}

char *ice_text_copy(const char *text) { return ice_text_format("%s", text); }

char *ice_text_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  append(&text, format, arguments);
  va_end(arguments);
  return text;
}

void ice_text_append(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append(text, format, arguments);
  va_end(arguments);
}

void ice_text_append_json(char **json, const char *value) {
  ice_text_append(json, "%s", value ? "\"" : "null");
  for (const unsigned char *at = (const unsigned char *)value; at && *at;) {
    uint32_t code = 0;
    const int length = ice_text_decode((const char *)at, &code);
    if (length == 0 || *at < ' ' || *at == '"' || *at == '\\')
      ice_text_append(json, "\\u%04x", *at);
    else
      ice_text_append(json, "%.*s", length, (const char *)at);
    at += length ? length : 1;
  }
  if (value) ice_text_append(json, "\"");
}

void ice_text_list(char **list, const char *item) {
  ice_text_append(list, "%s%s", *list ? ", " : "", item);
}

void ice_text_list_once(char **list, const char *item) {
  const size_t length = strlen(item);
  for (const char *at = *list; at && (at = strstr(at, item)); at += length)
    if (at[length] == ',' || !at[length]) return;
  ice_text_list(list, item);
}

bool ice_text_ends_with(const char *text, const char *ending) {
  const size_t length = strlen(text), tail = strlen(ending);
  return length >= tail && strcmp(text + length - tail, ending) == 0;
}

const char *ice_file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *ice_file_extension(const char *path) {
  const char *dot = strrchr(ice_file_name(path), '.');
  return dot && !isdigit((unsigned char)dot[1]) ? dot : path + strlen(path);
}

char *ice_folder_of(const char *path) {
  const int length = (int)(ice_file_name(path) - path);
  return length ? ice_text_format("%.*s", length, path) : ice_text_copy("./");
}

int ice_text_decode(const char *text, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char lead = (unsigned char)*text;
  const int length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  *code = length > 1 ? lead & (0xffU >> length) : lead;
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (text[i] & 0x3f);
  }
  const bool surrogate = *code >= 0xd800 && *code < 0xe000;
  return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

int ice_text_distance(const char *a, const char *b) {
  const int64_t rows = (int64_t)strlen(a), columns = (int64_t)strlen(b);
  int64_t(*cost)[3] = ice_alloc(columns + 1, sizeof *cost); /* the last three rows, in rotation */
  for (int64_t i = 0; i <= rows; i++) {
    const int64_t now = i % 3, above = (i + 2) % 3, two_above = (i + 1) % 3;
    for (int64_t j = 0; j <= columns; j++) {
      int64_t best = i + j;
      if (i > 0 && j > 0)
        best = ice_min(ice_min(cost[j][above], cost[j - 1][now]) + 1,
                       cost[j - 1][above] + !same_letter(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        best = ice_min(best, cost[j - 2][two_above] + 1);
      cost[j][now] = best;
    }
  }
  const int distance = (int)cost[columns][rows % 3];
  free(cost);
  return distance;
}

ice_figure ice_bytes(double bytes) {
  static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  int unit = 0;
  for (; bytes >= 999.5 && unit + 1 < ICE_COUNT(units); unit++) bytes /= 1000;
  ice_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.3g %s", bytes, units[unit]);
  return figure;
}

ice_figure ice_count(int64_t count) {
  char digits[24];
  const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
  ice_figure figure = {{0}};
  for (int i = 0, at = 0; i < length; i++) {
    figure.text[at++] = digits[i];
    if (digits[i] != '-' && i + 1 < length && (length - i) % 3 == 1) figure.text[at++] = ',';
  }
  return figure;
}

ice_figure ice_exact(double value) {
  ice_figure figure;
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(figure.text, sizeof figure.text, "%.*g", digits, value);
    if (strtod(figure.text, NULL) == value) break;
  }
  return figure;
}
