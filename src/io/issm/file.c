#include "io/issm/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum {
  BOOLEAN = 1,
  INTEGER = 2,
  REAL = 3,
  TEXT = 4,
  FIRST_MATRIX = 5,
  LAST_MATRIX = 7,
  COMPRESSED_SERIES = 10
};

/* A record is: int32 length, name, int64 size of the rest, int32 code, payload.
 * Returns the offset of the next one. */
static int64_t parse_record(const ice_issm_file *file, int64_t offset, ice_issm_record *record,
                            ice_error *err) {
  const char *at = file->mapping.bytes + offset;
  const int64_t left = file->mapping.size - offset;
  const int64_t length = left >= 4 ? ice_load_int32(at) : 3;
  const bool plausible = length >= 3 && length <= ICE_ISSM_LONGEST_NAME;
  if (plausible && left < length + 16) {
    ice_fail(err, ICE_BAD_INPUT,
             "%s: truncated: it ends at byte %" PRId64
             " without the record md.EOF; copy or marshall it again",
             file->path, file->mapping.size);
    return offset;
  }
  if (!plausible || memcmp(at + 4, "md.", 3) != 0 || ice_load_int64(at + 4 + length) < 4) {
    ice_fail(err, ICE_BAD_INPUT,
             "%s: damaged: no ISSM record starts at byte %" PRId64 "; copy or marshall it again",
             file->path, offset);
    return offset;
  }
  snprintf(record->name, sizeof record->name, "%.*s", (int)length - 3, at + 7);
  record->size = ice_load_int64(at + 4 + length) - 4;
  record->code = ice_load_int32(at + 12 + length);
  record->payload = at + 16 + length;
  if (record->size <= left - length - 16) return offset + length + 16 + record->size;
  ice_fail(err, ICE_BAD_INPUT,
           "%s: truncated: md.%s needs %" PRId64 " bytes, but only %" PRId64
           " are left; copy or marshall it again",
           file->path, record->name, record->size, left - length - 16);
  return offset;
}

ice_status ice_issm_open(ice_issm_file *file, const char *path, ice_error *err) {
  *file = (ice_issm_file){.path = path};
  if (ice_mapping_open(&file->mapping, path, err)) return err->status;
  for (int64_t offset = 0;;) {
    ice_issm_record record = {0};
    offset = parse_record(file, offset, &record, err);
    if (err->status || strcmp(record.name, "EOF") == 0) return err->status;
    file->records = ice_resize(file->records, file->n_records + 1, sizeof record);
    file->records[file->n_records++] = record;
  }
}

void ice_issm_close(ice_issm_file *file) {
  ice_mapping_close(&file->mapping);
  free(file->records);
  *file = (ice_issm_file){0};
}

static const ice_issm_record *find(const ice_issm_file *file, const char *name) {
  for (int64_t i = 0; i < file->n_records; i++)
    if (strcmp(file->records[i].name, name) == 0) return &file->records[i];
  return NULL;
}

bool ice_issm_has(const ice_issm_file *file, const char *name) { return find(file, name) != NULL; }

void ice_issm_refuse(const ice_issm_file *file, const char *record, const char *value,
                     const char *meaning, const char *safe, const char *key, ice_error *err) {
  ice_fail(err, ICE_BAD_INPUT,
           "%s: md.%s is %s, but icestream does not support %s; set it to %s%s%s%s", file->path,
           record, value, meaning, safe, key ? ", or give " : "", key ? key : "",
           key ? " in the deck" : "");
}

static void refuse(const ice_issm_file *file, const char *name, const char *expected,
                   ice_error *err) {
  if (ice_issm_has(file, name))
    ice_fail(err, ICE_BAD_INPUT, "%s: md.%s is damaged, or is not %s; marshall the model again",
             file->path, name, expected);
  else
    ice_fail(err, ICE_BAD_INPUT, "%s: md.%s is missing; set it in the model and marshall it again",
             file->path, name);
}

double ice_issm_number(const ice_issm_file *file, const char *name, ice_error *err) {
  const ice_issm_record *record = find(file, name);
  if (record && (record->code == BOOLEAN || record->code == INTEGER) && record->size == 4)
    return ice_load_int32(record->payload);
  if (record && record->code == REAL && record->size == 8)
    return ice_load_double(record->payload, 0);
  refuse(file, name, "a number", err);
  return 0;
}

double ice_issm_number_or(const ice_issm_file *file, const char *name, double otherwise,
                          ice_error *err) {
  return ice_issm_has(file, name) ? ice_issm_number(file, name, err) : otherwise;
}

void ice_issm_require(const ice_issm_file *file, ice_issm_switch wanted, ice_error *err) {
  const double value = ice_issm_number_or(file, wanted.record, wanted.safe, err);
  if (value != wanted.safe)
    ice_issm_refuse(file, wanted.record, ice_exact(value).text, wanted.otherwise,
                    ice_exact(wanted.safe).text, wanted.key, err);
}

ice_issm_word ice_issm_text(const ice_issm_file *file, const char *name, ice_error *err) {
  const ice_issm_record *record = find(file, name);
  ice_issm_word word = {{0}};
  if (record && record->code == TEXT && record->size >= 4 &&
      ice_load_int32(record->payload) == record->size - 4)
    memcpy(word.text, record->payload + 4, (size_t)ice_min(record->size - 4, sizeof word - 1));
  else
    refuse(file, name, "a string", err);
  return word;
}

ice_issm_matrix ice_issm_matrix_named(const ice_issm_file *file, const char *name, ice_error *err) {
  const ice_issm_matrix empty = {0};
  const ice_issm_record *record = find(file, name);
  if (!record) return empty;
  if (record->code >= FIRST_MATRIX && record->code <= LAST_MATRIX && record->size >= 12) {
    const ice_issm_matrix matrix = {.per_triangle = ice_load_int32(record->payload) == 2,
                                    .rows = ice_load_int32(record->payload + 4),
                                    .columns = ice_load_int32(record->payload + 8),
                                    .values = record->payload + 12};
    if (matrix.rows >= 0 && matrix.columns >= 0 &&
        matrix.rows * matrix.columns == (record->size - 12) / 8)
      return matrix.rows && matrix.columns ? matrix : empty;
  }
  if (record->code == COMPRESSED_SERIES)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s is a compressed series, which is not supported; store it as a plain matrix",
             file->path, name);
  refuse(file, name, "a matrix", err);
  return empty;
}

/* The last row of a series holds its times [s]. */
ice_series ice_issm_series(const ice_issm_field *field) {
  if (!field->is_series) return (ice_series){0};
  const ice_issm_matrix *matrix = &field->matrix;
  double *times = ice_alloc(matrix->columns, sizeof *times);
  for (int64_t k = 0; k < matrix->columns; k++)
    times[k] = ice_issm_entry(matrix, matrix->rows - 1, k);
  return (ice_series){.count = matrix->columns, .times = times, .holds = field->holds};
}

bool ice_issm_varies(const ice_issm_field *field) {
  const ice_issm_matrix *matrix = &field->matrix;
  for (int64_t row = 0; field->is_series && row < matrix->rows - 1; row++)
    for (int64_t column = 1; column < matrix->columns; column++) {
      const double first = ice_issm_entry(matrix, row, 0),
                   later = ice_issm_entry(matrix, row, column);
      if (first != later && !(isnan(first) && isnan(later))) return true;
    }
  return false;
}

static void choose_columns(const ice_issm_file *file, const char *name, bool may_hold,
                           ice_issm_field *field, ice_error *err) {
  const double in_2021 = ice_issm_number_or(file, "timestepping.interp_forcings", 1, err);
  field->is_series = true;
  field->holds =
      may_hold && ice_issm_number_or(file, "timestepping.interp_forcing", in_2021, err) == 0;
  ice_series series = ice_issm_series(field);
  for (int64_t k = 0; k < series.count; k++)
    if (!isfinite(series.times[k]) || (k > 0 && series.times[k] < series.times[k - 1]))
      ice_fail(err, ICE_BAD_INPUT,
               "%s: md.%s: the time of column %" PRId64
               " (from 1) is %g s; the last row of a series must hold rising times",
               file->path, name, k + 1, series.times[k]);
  field->bracket = ice_series_at(&series, ice_issm_number(file, "timestepping.start_time", err));
  ice_series_free(&series);
}

ice_issm_field ice_issm_field_named(const ice_issm_file *file, const char *name, bool may_hold,
                                    ice_error *err) {
  const ice_issm_record *record = find(file, name);
  if (record && record->code == REAL && record->size == 8)
    return (ice_issm_field){ICE_UNIFORM, .matrix = {false, 1, 1, record->payload}};
  ice_issm_field field = {.matrix = ice_issm_matrix_named(file, name, err)};
  if (field.matrix.rows == 0) return field;
  const double n_nodes = ice_issm_number(file, "mesh.numberofvertices", err);
  const double n_faces = ice_issm_number(file, "mesh.numberofelements", err);
  /* In the order in which ISSM tries them, which matters when two counts coincide. */
  const struct {
    double rows;
    ice_location location;
    bool is_series;
  } shapes[2][5] = {{{1, ICE_UNIFORM, false},
                     {n_nodes, ICE_AT_NODES, false},
                     {n_nodes + 1, ICE_AT_NODES, true},
                     {n_faces, ICE_AT_FACES, false},
                     {2, ICE_UNIFORM, true}},
                    {{1, ICE_UNIFORM, false},
                     {2, ICE_UNIFORM, true},
                     {n_faces, ICE_AT_FACES, false},
                     {n_faces + 1, ICE_AT_FACES, true}}},
    *shape = shapes[field.matrix.per_triangle];
  for (int i = 0; i < ICE_COUNT(shapes[0]); i++) {
    if (shape[i].rows != (double)field.matrix.rows) continue;
    if (!shape[i].is_series && field.matrix.columns != 1) break;
    if (shape[i].is_series) choose_columns(file, name, may_hold, &field, err);
    field.location = shape[i].location;
    return field;
  }
  ice_fail(
      err, ICE_BAD_INPUT,
      "%s: md.%s is %" PRId64 " x %" PRId64 ", which is not supported; give it one value, one "
      "for each of the %.0f vertices or %.0f triangles, or a series with times as its last row",
      file->path, name, field.matrix.rows, field.matrix.columns, n_nodes, n_faces);
  return field;
}
