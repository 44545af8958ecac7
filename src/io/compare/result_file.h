/* An HDF5 file or an .outbin, seen alike as steps of named fields and totals. Nothing is
 * collective. */
#ifndef ICE_IO_COMPARE_RESULT_FILE_H
#define ICE_IO_COMPARE_RESULT_FILE_H

#include "io/hdf5/variable.h"
#include "io/issm/outbin.h"

typedef struct {
  double year;
  ice_mapping records; /* only in an .outbin */
} ice_result_step;

typedef struct {
  const char *path;
  bool is_outbin;
  ice_mapping outbin;
  ice_hdf5_file hdf5;
  ice_global n_nodes, n_faces;    /* an .outbin does not know its faces, and says 0 */
  double stated_year;             /* [s], or 0 */
  bool is_marked, unconverged;    /* whether it says how its solve ended, and how */
  bool is_in_time, is_unfinished; /* it has steps in time; some of which are not whole */
  bool is_foreign;                /* an .outbin that may be ISSM's own */
  ice_result_step *steps;         /* the finished ones; a file that is not in time has one */
  int64_t n_steps;
} ice_result_file;

/* Close it even after a failure. */
ice_status ice_result_open(ice_result_file *file, const char *path, ice_error *err);
void ice_result_close(ice_result_file *file);

/* Gives a file that states no year one of this length [s]. Call it once, before reading. */
void ice_result_settle_year(ice_result_file *file, double year);

typedef struct {
  const ice_result_file *file;
  ice_location location; /* ICE_ABSENT if the file does not have it */
  enum { ICE_CONSTANT, ICE_AT_EACH_STEP, ICE_AT_LAST_STEP } kept;
  ice_variable variable;
  const char *record_name;
  ice_outbin_field record;
} ice_result_field;

/* Names are ours, for an .outbin too. */
ice_result_field ice_result_field_open(const ice_result_file *file, const ice_field_info *info,
                                       ice_error *err);
void ice_result_field_close(ice_result_field *field);

/* Chooses the step to read. Returns false if the file does not hold the field at that step. */
bool ice_result_seek(ice_result_field *field, int64_t step, ice_error *err);

/* A run of values in SI units; a uniform field has as many as are asked for. */
ice_status ice_result_read(const ice_result_field *field, ice_global first, ice_global count,
                           double *values, ice_error *err);

/* A total at each finished step, in the unit that we write it in; NULL if the file lacks it. The
 * caller frees it. */
double *ice_result_total(const ice_result_file *file, const char *name, ice_error *err);

/* Where a node or the middle of a face lies [m]. Returns false if the file cannot tell. */
bool ice_result_position(const ice_result_file *file, ice_location location, ice_global index,
                         ice_vec2 *position);

#endif
