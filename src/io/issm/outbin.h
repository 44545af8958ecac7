/* ISSM's results: a bare sequence of records, with speeds in m/s. Each is
 *
 *   int32 length | name and NUL | float64 time [s] | int32 step | int32 type | int32 rows | payload
 *
 * and the payload of a matrix starts with an int32 count of its columns. */
#ifndef ICE_IO_ISSM_OUTBIN_H
#define ICE_IO_ISSM_OUTBIN_H

#include "io/common/mapping.h"

enum { ICE_OUTBIN_REALS = 1, ICE_OUTBIN_TEXT, ICE_OUTBIN_MATRIX, ICE_OUTBIN_INTEGER_MATRIX };

/* The time and step of what belongs to the whole run. */
enum { ICE_OUTBIN_TIMELESS = -9999 };

/* ISSM's name for one of our fields or totals; NULL for what an .outbin never holds. */
const char *ice_outbin_name(const char *name);

typedef struct {
  const char *name;
  double time;
  int type;
  int64_t rows, columns;
  const char *values;
} ice_outbin_record;

/* Reads the record at *offset and moves past it. Returns false unless it is sound and whole. */
bool ice_outbin_next(ice_mapping file, int64_t *offset, ice_outbin_record *record);

/* Whether the record is this text under this name. */
bool ice_outbin_says(const ice_outbin_record *record, const char *name, const char *text);

/* The finished steps of a run in time, each of which ends with its SolutionType. */
typedef struct {
  int64_t count;
  double time;  /* of the last [s] */
  int64_t size; /* of the file up to its end; 0 if the file is of another kind */
} ice_outbin_steps;

/* The first record of a run in time that icestream wrote. */
#define ICE_OUTBIN_FINGERPRINT "IcestreamFingerprint"

/* Those up to the time `latest`. */
ice_outbin_steps ice_outbin_finished(ice_mapping file, double latest);

typedef struct {
  const char *values; /* for ice_load_double; NULL if the file has no such field */
  int64_t length;
} ice_outbin_field;

/* The last step of a field, or of a total. A file that is not whole is refused. */
ice_outbin_field ice_outbin_find(ice_mapping file, const char *path, const char *name,
                                 ice_error *err);

#endif
