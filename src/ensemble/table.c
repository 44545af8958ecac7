#include "ensemble/table.h"

#include "base/log.h"
#include "base/names.h"
#include "base/text.h"
#include "deck/member.h"
#include "ensemble/numbers.h"

#include <stdlib.h>
#include <strings.h>

static const char digits[] = "0123456789";

bool ice_heading_names_members(const char *heading) {
  return strcasecmp(heading, "member") == 0 || strcasecmp(heading, "name") == 0;
}

/* pandas calls such a column so when it reads it back. */
bool ice_heading_is_missing(const char *heading) {
  return !*heading || strncmp(heading, "Unnamed: ", strlen("Unnamed: ")) == 0;
}

/* Whether a column only counts the rows, from 0 as pandas does, or from 1 as R does. */
static bool counts_rows(const ice_csv *csv, int column) {
  const int first = strcmp(csv->rows[1].cells[column], "0") != 0;
  for (int i = 1; i < csv->count; i++)
    if (strcmp(csv->rows[i].cells[column], ice_exact(first + i - 1).text) != 0) return false;
  return true;
}

/* The index of a frame that has been filtered or sorted has gaps, as a key's values might. */
static bool is_index(const ice_csv *csv, int column, const ice_log *log) {
  for (int i = 1; i < csv->count; i++) {
    const char *cell = csv->rows[i].cells[column];
    if (!*cell || cell[strspn(cell, digits)]) return false;
  }
  if (!counts_rows(csv, column))
    ice_warn(
        log,
        "%s: column %d has no heading, so it is taken for an index and ignored; if it is none, "
        "put a key or 'member' above it",
        csv->path, column + 1);
  return true;
}

/* A cell too few or too many would put the others under the wrong keys. */
static ice_status check_widths(ice_csv *csv, ice_error *err) {
  ice_csv_row *headings = csv->rows;
  while (!*headings->cells[headings->count - 1]) free(headings->cells[--headings->count]);
  for (const ice_csv_row *row = csv->rows + 1; row < csv->rows + csv->count; row++) {
    if (row->count < headings->count)
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: row %d ends after %d of the %d columns; give it a cell for each, which "
                      "may be empty",
                      csv->path, row->number, row->count, headings->count);
    for (int column = headings->count; column < row->count; column++) {
      if (!*row->cells[column]) continue;
      ice_fail(
          err, ICE_BAD_INPUT,
          "'%.80s' lies beyond the last heading; add that, put quotes around a cell that holds "
          "a '%c', or save the table without row names",
          row->cells[column], csv->separator);
      return ice_csv_blame(csv, row, column, err);
    }
  }
  return ICE_OK;
}

static ice_status check_headings(const ice_csv *csv, ice_error *err) {
  const ice_csv_row *headings = csv->rows;
  for (int column = 0; column < headings->count; column++) {
    const char *heading = headings->cells[column];
    if (ice_heading_is_missing(heading)) continue;
    if (!ice_heading_names_members(heading) && ice_column_check(heading, err) &&
        !strchr(heading, '.'))
      ice_error_prefix(
          err, "the first row must hold keys, with 'member' above names and 'title' above notes: ");
    for (int other = 0; other < column; other++)
      if (strcmp(headings->cells[other], heading) == 0 ||
          (ice_heading_names_members(headings->cells[other]) && ice_heading_names_members(heading)))
        ice_fail(err, ICE_BAD_INPUT, "'%.300s' repeats column %d; keep one of the two", heading,
                 other + 1);
    if (ice_csv_blame(csv, headings, column, err)) break;
  }
  return err->status;
}

static ice_status check_unheaded(const ice_csv *csv, const ice_log *log, ice_error *err) {
  bool is_leading = true;
  for (int column = 0; column < csv->rows[0].count; column++) {
    const bool is_unheaded = ice_heading_is_missing(csv->rows[0].cells[column]);
    is_leading &= is_unheaded;
    if (!is_unheaded || (is_leading && is_index(csv, column, log))) continue;
    for (const ice_csv_row *row = csv->rows + 1; row < csv->rows + csv->count; row++) {
      if (!*row->cells[column]) continue;
      ice_fail(err, ICE_BAD_INPUT,
               "'%.80s' has no heading; put a key above it, or 'member' if it is a name, or remove "
               "the column",
               row->cells[column]);
      return ice_csv_blame(csv, row, column, err);
    }
  }
  return ICE_OK;
}

/* pandas and R can save an index with no heading and no comma above it. With one key, each row then
 * begins with a whole number of its own and a comma, as a number with a decimal comma does. */
static ice_status check_hidden_index(const ice_csv *csv, ice_error *err) {
  if (csv->separator || ice_path_holds(csv->rows[0].cells[0]) == ICE_HOLDS_TEXT) return ICE_OK;
  const char *first = csv->rows[1].cells[0];
  bool may_be = csv->count > 2 || strtol(first, NULL, 10) <= 1; /* a lone row would be 0 or 1 */
  ice_names seen = {0};
  for (const ice_csv_row *row = csv->rows + 1; row < csv->rows + csv->count && may_be; row++) {
    const char *cell = row->cells[0];
    const size_t length = strspn(cell, digits);
    char *label = ice_text_format("%.*s", (int)length, cell);
    may_be = !row->is_quoted && length && cell[length] == ',' &&
             ice_names_find(&seen, label, length) < 0;
    ice_names_set(&seen, label, 0);
    free(label);
  }
  ice_names_free(&seen);
  if (!may_be) return ICE_OK;
  ice_fail(err, ICE_BAD_INPUT,
           "in '%.80s', the ',' may follow an index or be a decimal comma; save the table without "
           "its index or row names, or write decimal points",
           first);
  return ice_csv_blame(csv, &csv->rows[1], 0, err);
}

/* Where members have no names, a control run is saved just as a blank row is. */
static ice_status check_blank_rows(const ice_csv *csv, ice_error *err) {
  for (int column = 0; column < csv->rows[0].count; column++)
    if (ice_heading_names_members(csv->rows[0].cells[column])) return ICE_OK;
  int blank = csv->empty_row;
  for (int i = 1; i < csv->count && !csv->separator && !blank; i++)
    if (csv->rows[i].number > csv->rows[i - 1].number + 1) blank = csv->rows[i - 1].number + 1;
  if (!blank) return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: row %d is empty, and may be meant as a control run; add a column 'member' "
                  "that names each run, or remove the row",
                  csv->path, blank);
}

ice_status ice_table_settle(ice_csv *csv, const ice_log *log, ice_error *err) {
  if (csv->count > 0 && check_headings(csv, err)) return err->status;
  if (csv->count < 2)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: there are no members; put keys in the first row, and a row for each "
                    "member below it",
                    csv->path);
  if (check_widths(csv, err) || check_unheaded(csv, log, err) || check_hidden_index(csv, err) ||
      check_blank_rows(csv, err))
    return err->status;
  return ice_numbers_settle(csv, err);
}
