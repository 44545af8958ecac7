/* The structure and attributes of our HDF5 files. Nothing is collective. */
#ifndef ICE_IO_HDF5_DEFINE_H
#define ICE_IO_HDF5_DEFINE_H

#include "io/common/atomic_file.h"
#include "io/hdf5/layout.h"

/* A file that is being written. A failed call returns an invalid handle, which later calls refuse
 * in turn. So the work runs on to its end, and `err` keeps the first cause. */
typedef struct {
  const ice_layout *layout;
  const ice_atomic_file *atomic;
  ice_error *err;
  hid_t file;
  hid_t time, node, face, corner; /* netCDF's dimensions, while the file is being defined */
} ice_hdf5_target;

/* Returns the result of a call to HDF5, and records it if it is a failure. */
hid_t ice_hdf5_checked(const ice_hdf5_target *to, hid_t result);

/* Creates the file with all but its arrays' values, and allocates the space for those. */
void ice_hdf5_define(ice_hdf5_target to);

/* Brings the totals of the run up to date. */
void ice_hdf5_write_totals(const ice_hdf5_target *to);

/* Adds the residuals of the solve, if there are any, to a file that has none. */
void ice_hdf5_write_history(const ice_hdf5_target *to);

#endif
