#include "io/gmsh/cursor.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Lines end in LF, CR LF or CR. */
static bool ends_line(const ice_gmsh_cursor *in, int64_t at) {
  const char *bytes = in->file.bytes;
  return bytes[at] == '\n' ||
         (bytes[at] == '\r' && (at + 1 == in->file.size || bytes[at + 1] != '\n'));
}

void ice_gmsh_refuse(const ice_gmsh_cursor *in, const char *format, ...) {
  if (in->err->status) return;
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (in->is_binary) {
    ice_fail(in->err, ICE_BAD_INPUT, "%s: byte %" PRId64 ": %s", in->path, in->at, cause);
    return;
  }
  int64_t line = 1;
  for (int64_t i = 0; i < in->at - 1; i++) line += ends_line(in, i);
  ice_fail(in->err, ICE_BAD_INPUT, "%s:%" PRId64 ": %s", in->path, line, cause);
}

static void refuse_as_cut_short(const ice_gmsh_cursor *in) {
  ice_gmsh_refuse(in, "the file ends within %s, so it is cut short; copy or write it again",
                  in->section.text);
}

static void refuse_word(const ice_gmsh_cursor *in, ice_gmsh_word word, const char *wanted) {
  if (in->at == in->file.size) refuse_as_cut_short(in);
  ice_gmsh_refuse(in,
                  "%s has '%.40s' in place of %s, so it is damaged or its counts are wrong; write "
                  "the file again",
                  in->section.text, word.text, wanted);
}

static bool is_blank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/* It is empty at the end of the file, and safe to print. */
static void next_word(ice_gmsh_cursor *in, ice_gmsh_word *word) {
  const char *bytes = in->file.bytes;
  const int64_t end = in->err->status ? in->at : in->file.size;
  size_t length = 0;
  while (in->at < end && is_blank(bytes[in->at])) in->at++;
  for (; in->at < end && !is_blank(bytes[in->at]); in->at++)
    if (length < sizeof word->text - 1)
      word->text[length++] = isgraph((unsigned char)bytes[in->at]) ? bytes[in->at] : '?';
  if (length == sizeof word->text - 1) word->text[length - 1] = '?'; /* too long to be a number */
  word->text[length] = '\0';
}

void ice_gmsh_skip_line(ice_gmsh_cursor *in) {
  while (in->at < in->file.size)
    if (ends_line(in, in->at++)) return;
}

bool ice_gmsh_enter_section(ice_gmsh_cursor *in) {
  do {
    next_word(in, &in->section);
    ice_gmsh_skip_line(in);
  } while (in->section.text[0] && in->section.text[0] != '$'); /* as Gmsh does */
  in->reads_text = !in->is_binary;
  return in->section.text[0];
}

void ice_gmsh_leave_section(ice_gmsh_cursor *in) {
  ice_gmsh_word word;
  next_word(in, &word);
  if (strncmp(word.text, "$End", 4) != 0 || strcmp(word.text + 4, in->section.text + 1) != 0)
    refuse_word(in, word, "its end");
}

void ice_gmsh_skip_section(ice_gmsh_cursor *in) {
  char *ending = ice_text_format("$End%s", in->section.text + 1);
  const char *found =
      memmem(in->file.bytes + in->at, (size_t)(in->file.size - in->at), ending, strlen(ending));
  in->at = found ? found - in->file.bytes : in->file.size;
  free(ending);
}

static const char *next_bytes(ice_gmsh_cursor *in, int count) {
  static const char zeros[8];
  if (in->file.size - in->at < count) refuse_as_cut_short(in);
  if (in->err->status) return zeros;
  in->at += count;
  return in->file.bytes + in->at - count;
}

static int64_t text_integer(ice_gmsh_cursor *in, int64_t least, int64_t most) {
  ice_gmsh_word word;
  next_word(in, &word);
  char *end = NULL;
  errno = 0;
  const int64_t value = strtoll(word.text, &end, 10);
  if (end > word.text && !*end && !errno && value >= least && value <= most) return value;
  refuse_word(in, word, least ? "a whole number" : "a count or a tag");
  return 0;
}

int32_t ice_gmsh_int(ice_gmsh_cursor *in) {
  if (in->reads_text) return (int32_t)text_integer(in, INT32_MIN, INT32_MAX);
  return ice_load_int32(next_bytes(in, sizeof(int32_t)));
}

int64_t ice_gmsh_size(ice_gmsh_cursor *in) {
  if (in->reads_text) return text_integer(in, 0, INT64_MAX);
  const int64_t value = ice_load_int64(next_bytes(in, sizeof(int64_t)));
  if (value < 0) refuse_word(in, (ice_gmsh_word){"2^63 or more"}, "a count or a tag");
  return ice_max(value, 0);
}

double ice_gmsh_real(ice_gmsh_cursor *in) {
  if (!in->reads_text) return ice_load_double(next_bytes(in, sizeof(double)), 0);
  ice_gmsh_word word;
  next_word(in, &word);
  char *end = NULL;
  const double value = strtod(word.text, &end);
  if (end > word.text && !*end) return value;
  refuse_word(in, word, "a number");
  return 0;
}

int64_t ice_gmsh_count(ice_gmsh_cursor *in, int numbers) {
  const int64_t shortest_number = in->reads_text ? 2 : 4; /* [bytes] */
  const int64_t count = ice_gmsh_size(in), left = in->file.size - in->at;
  if (count <= left / (shortest_number * numbers)) return count;
  ice_gmsh_refuse(in,
                  "%s claims %s entries, but only %s bytes follow, so the file is cut short or "
                  "damaged; copy or write it again",
                  in->section.text, ice_count(count).text, ice_count(left).text);
  return 0;
}

char *ice_gmsh_quoted(ice_gmsh_cursor *in) {
  const char *line = in->file.bytes + in->at;
  ice_gmsh_skip_line(in);
  const size_t length = (size_t)(in->file.bytes + in->at - line);
  const char *open = memchr(line, '"', length), *close = memrchr(line, '"', length);
  if (open != close && close - open <= 256)
    return ice_text_format("%.*s", (int)(close - open - 1), open + 1);
  if (in->at == in->file.size) refuse_as_cut_short(in);
  ice_gmsh_refuse(in, "a name is expected; give it up to 255 bytes between double quotes");
  return ice_text_copy("");
}
