#include "ensemble/csv.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_TABLE = 16 << 20 }; /* [bytes] */

static const char save_as_csv[] = "save the table as 'CSV UTF-8'";

char *ice_csv_place(const ice_csv *csv, const ice_csv_row *row, int column) {
  return ice_text_format("%s: row %d, column %d", csv->path, row->number, column + 1);
}

ice_status ice_csv_blame(const ice_csv *csv, const ice_csv_row *row, int column, ice_error *err) {
  if (!err->status) return ICE_OK;
  char *place = ice_csv_place(csv, row, column);
  ice_error_prefix(err, "%s: ", place);
  free(place);
  return err->status;
}

/* Only the first rank reads, so that all have one table even if it is being edited. */
static char *read_bytes(const ice_comm *comm, const char *path, size_t *length, ice_error *err) {
  char *bytes = ice_alloc(LARGEST_TABLE + 2, 1);
  if (comm->rank == 0) {
    FILE *file = fopen(path, "rb");
    if (file) *length = fread(bytes, 1, LARGEST_TABLE + 1, file);
    if (!file || ferror(file))
      ice_fail(err, ICE_BAD_INPUT, "%s: cannot be read (%s); check ensemble.table", path,
               strerror(errno));
    if (*length > LARGEST_TABLE)
      ice_fail(err, ICE_BAD_INPUT, "%s: this is over 16 MiB; split the ensemble", path);
    if (file) fclose(file);
  }
  ice_comm_broadcast(comm, length, sizeof *length, 0);
  ice_comm_broadcast(comm, bytes, *length, 0);
  ice_agree(comm, err);
  return bytes;
}

/* Takes the bytes over. What cannot be converted stays as it is, and is refused as not UTF-8.
 * UCS-2 lacks only such signs as emoji, and needs none of the plug-ins that a packed build lacks.
 */
static char *from_utf16(char *bytes, size_t *length) {
  size_t left = *length, room = 2 * left;
  char *text = ice_alloc((int64_t)room + 1, 1), *from = bytes, *to = text;
  iconv_t converter = iconv_open("UTF-8", *bytes == '\xff' ? "UCS-2LE" : "UCS-2BE");
  if ((intptr_t)converter != -1) {
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
  }
  free(left ? text : bytes);
  if (!left) *length = (size_t)(to - text);
  return left ? bytes : text;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool is_utf8(const char *text) {
  uint32_t code = 0;
  for (int length = 0; *text; text += length)
    if ((length = ice_text_decode(text, &code)) == 0) return false;
  return true;
}

static const char *after_line(const char *at) {
  at += strcspn(at, "\r\n");
  return at + (starts_with(at, "\r\n") ? 2 : *at != 0);
}

/* No key has one in its name, so the first in the headings tells. Returns where the rows begin. */
static const char *find_separator(ice_csv *csv, const char *text) {
  if (starts_with(text, "sep=") && text[4]) { /* Excel's hint, which it shows as no row */
    csv->separator = text[4];
    return after_line(text);
  }
  const char *headings = text + strspn(text, " \r\n");
  const char first = headings[strcspn(headings, ",;\t\r\n")];
  if (first != '\r' && first != '\n') csv->separator = first;
  return text;
}

static bool ends_cell(const ice_csv *csv, char letter) {
  return !letter || letter == '\r' || letter == '\n' || letter == csv->separator;
}

/* Cells that were pasted from a page often have no-break spaces around them. */
static char *trimmed(const char *start, const char *end) {
  static const char spaces[] = " \t\r\n", no_break[] = "\xc2\xa0";
  while (start < end && (strchr(spaces, *start) || starts_with(start, no_break)))
    start += *start == *no_break ? 2 : 1;
  while (start < end &&
         (strchr(spaces, end[-1]) || (end - start > 1 && starts_with(end - 2, no_break))))
    end -= end[-1] == no_break[1] ? 2 : 1;
  return ice_text_format("%.*s", (int)(end - start), start);
}

/* Moves *at to the end of the cell. `scratch` has room for any. */
static char *take_cell(const ice_csv *csv, const char **at, char *scratch, ice_error *err) {
  const char *from = *at + strspn(*at, " ");
  char *to = scratch;
  if (*from == '"') {
    for (from++; *from && (*from != '"' || from[1] == '"'); from += *from == '"' ? 2 : 1)
      *to++ = *from;
    const bool is_closed = *from == '"';
    from += is_closed + strspn(from + is_closed, " ");
    if (!is_closed || !ends_cell(csv, *from))
      ice_fail(err, ICE_BAD_INPUT,
               "a quote opens this cell, but none closes it at its end; add that, and double any "
               "quote inside");
  }
  while (!ends_cell(csv, *from)) *to++ = *from++;
  *to = '\0';
  *at = from;
  if (!is_utf8(scratch)) ice_fail(err, ICE_BAD_INPUT, "this is not UTF-8; %s", save_as_csv);
  return trimmed(scratch, to);
}

static void free_row(ice_csv_row *row) {
  for (int i = 0; i < row->count; i++) free(row->cells[i]);
  free((void *)row->cells);
}

static ice_status split(ice_csv *csv, const char *at, ice_error *err) {
  char *scratch = ice_alloc((int64_t)strlen(at) + 1, 1);
  for (int number = 1; *at && !err->status; number++, at = after_line(at)) {
    ice_csv_row row = {.number = number, .is_quoted = at[strspn(at, " ")] == '"'};
    bool is_blank = true;
    do {
      at += row.count > 0;
      row.cells = (char **)ice_resize((void *)row.cells, row.count + 1, sizeof *row.cells);
      row.cells[row.count] = take_cell(csv, &at, scratch, err);
      is_blank &= !*row.cells[row.count];
    } while (!ice_csv_blame(csv, &row, row.count++, err) && *at && *at == csv->separator);
    if (is_blank) {
      if (csv->count && !csv->empty_row && (row.count > 1 || row.is_quoted))
        csv->empty_row = number;
      free_row(&row);
    } else {
      csv->rows = ice_resize(csv->rows, csv->count + 1, sizeof row);
      csv->rows[csv->count++] = row;
    }
  }
  free(scratch);
  return err->status;
}

ice_status ice_csv_read(ice_csv *csv, const ice_comm *comm, const char *path, ice_error *err) {
  *csv = (ice_csv){.path = path};
  size_t length = 0;
  char *text = read_bytes(comm, path, &length, err);
  if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
    text = from_utf16(text, &length);
  if (starts_with(text, "PK\3\4") || starts_with(text, "\xd0\xcf\x11\xe0"))
    ice_fail(err, ICE_BAD_INPUT, "%s: this is a workbook, not text; %s", path, save_as_csv);
  if (strlen(text) != length)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: this is no text, or is in an encoding that cannot be read; %s", path,
             save_as_csv);
  const char *start = text;
  while (starts_with(start, "\xef\xbb\xbf")) start += 3;
  if (!err->status) split(csv, find_separator(csv, start), err);
  free(text);
  return ice_agree(comm, err);
}

void ice_csv_free(ice_csv *csv) {
  for (int i = 0; i < csv->count; i++) free_row(&csv->rows[i]);
  free(csv->rows);
  *csv = (ice_csv){0};
}
