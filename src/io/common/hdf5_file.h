/* Opening HDF5 files, and their attributes. Nothing here is collective.
 *
 * To read, each rank opens the file for itself, so serial and parallel builds read alike. */
#ifndef ICE_IO_COMMON_HDF5_FILE_H
#define ICE_IO_COMMON_HDF5_FILE_H

#include "base/attributes.h"
#include "base/error.h"
#include "base/file_lock.h"

#include <hdf5.h>

enum { ICE_FORMAT_VERSION = 1 }; /* of the layout that we write, and the newest that we read */

/* The result of a run in time marks its finished steps in this variable. A field that varies but
 * has no time axis is in the first of these groups after an even step, and in the second after an
 * odd one. So the step in progress never touches what belongs to the last finished one. */
#define ICE_STEP_DONE "step_done"
extern const char *const ice_latest_groups[2];

/* Any use of HDF5 or netCDF-C lies between this and ice_file_unlock(), or between ice_hdf5_open()
 * and ice_hdf5_close(), which call them. */
void ice_hdf5_lock(void);

/* The file access properties for every H5Fopen() and H5Fcreate(). The caller closes them. */
hid_t ice_hdf5_access(void);

typedef struct {
  char text[256];
} ice_hdf5_words;

/* The library's own account of why the last call failed. */
ice_hdf5_words ice_hdf5_cause(void);

/* A file that is open for reading. */
typedef struct {
  const char *path;
  hid_t id;
  double year; /* what "yr" means in this file [s] */
  /* If it is the result of a run in time: its steps, and those up to the last finished one. */
  int64_t n_steps, n_done;
  bool holds_lock;
} ice_hdf5_file;

/* `year` serves a file that states none. Close the file even after a failure. */
ice_status ice_hdf5_open(ice_hdf5_file *file, const char *path, double year, ice_error *err);
void ice_hdf5_close(ice_hdf5_file *file);

/* Whether it is the result of a run in time that has stopped, has failed or still goes on. */
bool ice_hdf5_is_unfinished(const ice_hdf5_file *file);

/* This and ice_hdf5_open_dataset also look among the latest fields of a run in time. */
bool ice_hdf5_has(const ice_hdf5_file *file, const char *name);

/* The name of a group's member, in order of creation if that is recorded; NULL past the last.
 * The caller frees it. */
char *ice_hdf5_member(const ice_hdf5_file *file, const char *group, int64_t index);

/* Negative, with a failure, if there is no such dataset. */
hid_t ice_hdf5_open_dataset(const ice_hdf5_file *file, const char *name, ice_error *err);

/* Whether the dataset's first axis runs over the steps of a run in time. */
bool ice_hdf5_is_over_steps(const ice_hdf5_file *file, hid_t dataset);

/* Refuses a dataset whose shape calls for values that were never written. HDF5 would make them up,
 * so a file of a few bytes could ask for any amount of memory. */
ice_status ice_hdf5_check_held(hid_t dataset, const char *path, const char *name, ice_error *err);

/* Reads a box of a dataset. The caller puts the file and the name in front of a message. */
ice_status ice_hdf5_read_box(hid_t dataset, const hsize_t *start, const hsize_t *extent,
                             double *values, ice_error *err);

/* Whether the dataset only stands for a netCDF dimension, or holds its coordinates. */
bool ice_hdf5_is_dimension(const ice_hdf5_file *file, const char *name);

/* Reads a numeric attribute of at most `room` values, as `type`. Returns how many it has; 0 if it
 * is absent or anything else. */
int ice_hdf5_get(hid_t object, const char *name, hid_t type, void *values, int room);

double ice_hdf5_get_number(hid_t object, const char *name, double otherwise);

/* A string attribute of fixed or variable length, or NULL. The caller frees it. */
char *ice_hdf5_get_text(hid_t object, const char *name);

/* All attributes that are a string or a few numbers. The caller frees them. */
ice_attributes ice_hdf5_get_all(hid_t object);

#endif
