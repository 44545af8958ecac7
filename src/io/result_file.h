/* An HDF5 file or an .outbin, seen alike as a set of named fields. Nothing is collective. */
#ifndef ICE_IO_RESULT_FILE_H
#define ICE_IO_RESULT_FILE_H

#include "io/hdf5_variable.h"
#include "io/outbin.h"

typedef struct {
  const char *path;
  bool is_outbin;
  ice_mapping outbin, finished; /* the whole file, and the part that counts */
  ice_hdf5_file hdf5;
  ice_global n_nodes, n_faces; /* an .outbin does not know its faces, and says 0 */
  double stated_year;          /* [s], or 0 */
  bool unconverged;
  bool is_in_time, is_unfinished; /* the result of a run in time; with steps that are not whole */
  double time;                    /* of its last finished step [s] */
} ice_result_file;

/* The caller sets hdf5.year of a file that states none. Close it even after a failure. */
ice_status ice_result_open(ice_result_file *file, const char *path, ice_error *err);
void ice_result_close(ice_result_file *file);

/* The last finished step of a field. */
typedef struct {
  ice_location location; /* ICE_ABSENT if the file does not have it */
  ice_variable variable;
  ice_outbin_field record;
} ice_result_field;

/* Names are ours, for an .outbin too. */
ice_result_field ice_result_field_open(const ice_result_file *file, const ice_field_info *info,
                                       ice_error *err);
void ice_result_field_close(ice_result_field *field);

/* A run of values in SI units; a uniform field has as many as are asked for. */
ice_status ice_result_read(const ice_result_field *field, ice_global first, ice_global count,
                           double *values, ice_error *err);

/* Where a node or the middle of a face lies [m]. Returns false if the file cannot tell. */
bool ice_result_position(const ice_result_file *file, ice_location location, ice_global index,
                         ice_vec2 *position);

#endif
