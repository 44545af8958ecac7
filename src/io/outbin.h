/* ISSM's results: a bare sequence of records, with speeds in m/s. Each is
 *
 *   int32 length | name and NUL | float64 time [s] | int32 step | int32 type | int32 rows | payload
 *
 * and the payload of a matrix starts with an int32 count of its columns. */
#ifndef ICE_IO_OUTBIN_H
#define ICE_IO_OUTBIN_H

#include "io/mapping.h"

enum { ICE_OUTBIN_REALS = 1, ICE_OUTBIN_TEXT, ICE_OUTBIN_MATRIX, ICE_OUTBIN_INTEGER_MATRIX };

typedef struct {
  const char *values; /* for ice_load_double; NULL if the file has no such field */
  int64_t length;
} ice_outbin_field;

/* The last step of a field. A file that is not whole is refused. */
ice_outbin_field ice_outbin_find(ice_mapping file, const char *path, const char *name,
                                 ice_error *err);

#endif
