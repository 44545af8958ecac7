/* The writer of each format, behind output.h. */
#ifndef ICE_IO_WRITER_H
#define ICE_IO_WRITER_H

#include "io/common/atomic_file.h"
#include "io/hdf5/layout.h"

/* Collective. They fill the draft, and leave it to the caller to finish it. */
ice_status ice_hdf5_write(const ice_output *output, const ice_atomic_file *atomic, ice_error *err);
ice_status ice_outbin_write(const ice_output *output, const ice_atomic_file *atomic,
                            ice_error *err);

/* Refuses what an .outbin cannot hold. */
ice_status ice_outbin_check(const ice_output *output, const char *path, ice_error *err);

/* How a format keeps the steps of a run in time. */
typedef struct {
  ice_status (*begin)(const ice_steps *steps, const ice_output *output, int64_t first,
                      ice_error *err);
  ice_status (*write)(const ice_steps *steps, const ice_output *output, int64_t index,
                      ice_error *err);
  ice_status (*cut)(const ice_steps *steps, const ice_output *output, int64_t count,
                    ice_error *err);
} ice_steps_format;

extern const ice_steps_format ice_hdf5_steps_format, ice_outbin_steps_format;

/* For a run whose result is no longer the file that it began. */
ice_status ice_steps_fail_as_replaced(const ice_steps *steps, ice_error *err);

/* For a restart that finds no earlier steps. */
void ice_steps_warn_of_none(const ice_steps *steps, const ice_output *output);

/* For one rank. Writes all of an HDF5 file but its arrays' values, and makes room for those. */
ice_status ice_hdf5_define(const ice_layout *layout, const ice_atomic_file *atomic, ice_error *err);

/* A file that has been defined, and is open for its values. */
typedef struct {
  const ice_layout *layout;
  const ice_atomic_file *atomic;
  hid_t file;
} ice_hdf5_target;

typedef void ice_hdf5_task(const ice_hdf5_target *to, const void *context, ice_error *err);

/* Collective. Opens the file for every rank to do `task`, together or in turn, and closes it. */
ice_status ice_hdf5_fill(const ice_layout *layout, const ice_atomic_file *atomic,
                         ice_hdf5_task *task, const void *context, ice_error *err);

/* The same for a task of the first rank alone. */
ice_status ice_hdf5_fill_alone(const ice_layout *layout, const ice_atomic_file *atomic,
                               ice_hdf5_task *task, const void *context, ice_error *err);

/* Writes this rank's slab of an array. */
void ice_hdf5_write_array(const ice_hdf5_target *to, const ice_array *array, int64_t step,
                          ice_error *err);

/* Writes a run of a variable that has one number for each step. */
void ice_hdf5_write_list(const ice_hdf5_target *to, const char *name, int64_t first, int64_t count,
                         const double *values, ice_error *err);

/* Brings the totals of the run up to date, for one rank. */
void ice_hdf5_write_totals(const ice_hdf5_target *to, ice_error *err);

#endif
