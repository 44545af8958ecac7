/* The records of an ISSM .bin file. Names here leave out the "md." that they all start with.
 *
 * Nothing is collective. After a failure the getters return harmless values, so that a caller can
 * make several calls and look at `err` once. */
#ifndef ICE_IO_ISSM_FILE_H
#define ICE_IO_ISSM_FILE_H

#include "base/series.h"
#include "io/common/mapping.h"
#include "physics/field.h"

enum { ICE_ISSM_LONGEST_NAME = 80 };

typedef struct {
  char name[ICE_ISSM_LONGEST_NAME];
  int code;
  const char *payload;
  int64_t size; /* of the payload [bytes] */
} ice_issm_record;

typedef struct {
  const char *path;
  ice_mapping mapping;
  ice_issm_record *records;
  int64_t n_records;
} ice_issm_file;

/* Lists the records, and refuses a file that is not whole. Close it even after a failure. */
ice_status ice_issm_open(ice_issm_file *file, const char *path, ice_error *err);
void ice_issm_close(ice_issm_file *file);

bool ice_issm_has(const ice_issm_file *file, const char *name);

/* A Boolean, integer or real record. The first form requires it to be there. */
double ice_issm_number(const ice_issm_file *file, const char *name, ice_error *err);
double ice_issm_number_or(const ice_issm_file *file, const char *name, double otherwise,
                          ice_error *err);

/* Refuses a record's value, which stands for `meaning`, in favour of `safe`, or else of the deck's
 * `key` unless that is NULL. */
void ice_issm_refuse(const ice_issm_file *file, const char *record, const char *value,
                     const char *meaning, const char *safe, const char *key, ice_error *err);

/* A switch of which we support one value. A file that lacks the record counts as having that. */
typedef struct {
  const char *record;
  double safe;
  const char *otherwise; /* what any other value asks for */
  const char *key;       /* of the deck that makes it moot, or NULL */
} ice_issm_switch;

void ice_issm_require(const ice_issm_file *file, ice_issm_switch wanted, ice_error *err);

typedef struct {
  char text[64]; /* cut short if it is longer */
} ice_issm_word;

ice_issm_word ice_issm_text(const ice_issm_file *file, const char *name, ice_error *err);

static inline bool ice_issm_is(ice_issm_word word, const char *text) {
  return !strcmp(word.text, text);
}

typedef struct {
  bool per_triangle; /* what the file says; it only settles how the row count is read */
  int64_t rows, columns;
  const char *values;
} ice_issm_matrix;

/* A record that is missing or empty comes back with no rows. */
ice_issm_matrix ice_issm_matrix_named(const ice_issm_file *file, const char *name, ice_error *err);

static inline double ice_issm_entry(const ice_issm_matrix *matrix, int64_t row, int64_t column) {
  return ice_load_double(matrix->values, row * matrix->columns + column);
}

/* A field at one time, at first the model's start: a blend of two columns of a record. */
typedef struct {
  ice_location location;
  ice_issm_matrix matrix;
  bool is_series, holds;
  ice_bracket bracket;
} ice_issm_field;

/* A real record is a uniform field. `may_hold` is false for Dirichlet values, which ISSM
 * interpolates whatever the model asks. */
ice_issm_field ice_issm_field_named(const ice_issm_file *file, const char *name, bool may_hold,
                                    ice_error *err);

/* The times of its columns; none unless it is a series. The caller frees them. */
ice_series ice_issm_series(const ice_issm_field *field);

/* Whether it is a series whose columns differ. */
bool ice_issm_varies(const ice_issm_field *field);

static inline double ice_issm_value(const ice_issm_field *field, ice_global index) {
  const int64_t row = field->location == ICE_UNIFORM ? 0 : index;
  return ice_between(field->bracket, ice_issm_entry(&field->matrix, row, field->bracket.earlier),
                     ice_issm_entry(&field->matrix, row, field->bracket.later));
}

#endif
