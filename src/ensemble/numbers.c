#include "ensemble/numbers.h"

#include "base/memory.h"
#include "base/names.h"
#include "deck/paths.h"

#include <ctype.h>
#include <stdlib.h>

static const char digits[] = "0123456789";

typedef struct {
  char *at;         /* NULL unless the cell is a number that has one, with or without a unit */
  bool is_doubtful; /* as in 1,500 and 1.500 */
} decimal_mark;

static decimal_mark find_mark(char *cell) {
  char *start = cell + (*cell == '-' || *cell == '+');
  const size_t before = strspn(start, digits);
  char *mark = start + before;
  if (*mark != '.' && *mark != ',') return (decimal_mark){0};
  const size_t after = strspn(mark + 1, digits);
  const char *rest = mark + 1 + after;
  const bool has_exponent = tolower((unsigned char)*rest) == 'e';
  if (has_exponent) rest += 1 + strspn(rest + 1, "+-0123456789");
  rest += strspn(rest, " ");
  if (after == 0 || (*rest && !isalpha((unsigned char)*rest) && strncmp(rest, "1/", 2) != 0))
    return (decimal_mark){0};
  return (decimal_mark){mark,
                        before >= 1 && before <= 3 && *start != '0' && after == 3 && !has_exponent};
}

/* Three whole numbers, of which the first or the last may be a year. */
static bool is_date(const char *cell) {
  const size_t first = strspn(cell, digits);
  const char sign = cell[first];
  if (first == 0 || (sign != '-' && sign != '/')) return false;
  const size_t second = strspn(cell + first + 1, digits);
  const char *last = cell + first + 1 + second;
  return second >= 1 && second <= 2 && *last == sign && last[1] &&
         !last[1 + strspn(last + 1, digits)];
}

/* As accountants write a negative number. */
static bool is_in_brackets(const char *cell) {
  return *cell == '(' && strcmp(cell + 1 + strspn(cell + 1, "0123456789.,"), ")") == 0;
}

typedef struct {
  const ice_csv_row *row;
  int column;
} cell_place;

/* The cells under the keys that take numbers. The caller frees the list. */
static cell_place *list_cells(const ice_csv *csv, int *count) {
  cell_place *places = ice_alloc((int64_t)csv->rows[0].count * csv->count, sizeof *places);
  for (int column = 0; column < csv->rows[0].count; column++) {
    if (ice_path_holds(csv->rows[0].cells[column]) != ICE_HOLDS_NUMBER) continue;
    for (int i = 1; i < csv->count; i++) places[(*count)++] = (cell_place){&csv->rows[i], column};
  }
  return places;
}

/* The mark of the numbers that leave no doubt, or else the one that goes with the separator; 0 if
 * they have both, or nothing tells. */
static char usual_mark(char separator, const cell_place *places, int count) {
  bool has_point = false, has_comma = false;
  for (const cell_place *at = places; at < places + count; at++) {
    const decimal_mark mark = find_mark(at->row->cells[at->column]);
    if (mark.at && !mark.is_doubtful) *(*mark.at == '.' ? &has_point : &has_comma) = true;
  }
  if (!has_point && !has_comma) {
    has_point = separator == ',';
    has_comma = separator == ';';
  }
  if (has_point == has_comma) return 0;
  return has_point ? '.' : ',';
}

static ice_status settle(char *cell, char usual, ice_error *err) {
  const decimal_mark mark = find_mark(cell);
  if (ice_name_matches(cell, "NA|<NA>|#N/A"))
    return ice_fail(err, ICE_BAD_INPUT,
                    "'%s' is a missing value; leave the cell empty to keep the deck's value (in R, "
                    "save with na = \"\")",
                    cell);
  if (is_date(cell))
    return ice_fail(err, ICE_BAD_INPUT,
                    "'%.80s' looks like a date; give a number, or put spaces in the arithmetic",
                    cell);
  if (is_in_brackets(cell))
    return ice_fail(err, ICE_BAD_INPUT,
                    "'%.80s' may be a negative number; write it with a sign, and without brackets",
                    cell);
  if (mark.is_doubtful && *mark.at != usual)
    return ice_fail(err, ICE_BAD_INPUT,
                    "in '%.80s', the '%c' may separate thousands or decimals; write no thousands "
                    "separator, or a fourth decimal",
                    cell, *mark.at);
  if (mark.at) *mark.at = '.';
  return ICE_OK;
}

ice_status ice_numbers_settle(ice_csv *csv, ice_error *err) {
  int count = 0;
  cell_place *places = list_cells(csv, &count);
  const char usual = usual_mark(csv->separator, places, count);
  for (const cell_place *at = places; at < places + count && !err->status; at++)
    if (settle(at->row->cells[at->column], usual, err))
      ice_csv_blame(csv, at->row, at->column, err);
  free(places);
  return err->status;
}
