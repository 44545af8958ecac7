/* The structure and attributes of our HDF5 files. Both are for one rank. */
#ifndef ICE_IO_HDF5_DEFINE_H
#define ICE_IO_HDF5_DEFINE_H

#include "io/common/atomic_file.h"
#include "io/hdf5/layout.h"

/* Writes all of an HDF5 file but its arrays' values, and makes room for those. */
ice_status ice_hdf5_define(const ice_layout *layout, const ice_atomic_file *atomic, ice_error *err);

/* A file that has been defined, and is open for its values. */
typedef struct {
  const ice_layout *layout;
  const ice_atomic_file *atomic;
  hid_t file;
} ice_hdf5_target;

/* Brings the totals of the run up to date. */
void ice_hdf5_write_totals(const ice_hdf5_target *to, ice_error *err);

#endif
