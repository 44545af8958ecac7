/* HDF5 converts and moves values on one thread. Our arrays lie in one piece at a place that it
 * tells, so the large ones are written there directly, by several. Nothing here calls HDF5. */
#ifndef ICE_IO_HDF5_DIRECT_H
#define ICE_IO_HDF5_DIRECT_H

#include "io/hdf5/layout.h"

/* A whole array, and the space that it has in a file. */
typedef struct {
  ice_array array;
  int64_t count;
  int64_t entry_bytes; /* in the file, for each node or face */
  int64_t offset;      /* [bytes] */
} ice_placed_array;

/* A run of this rank's slab as the file wants it: in `buffer`, if it has to be converted. */
const void *ice_array_stage(const ice_array *array, int64_t entry_bytes, int64_t first,
                            int64_t count, void *buffer);

/* Returns 0 or an errno. */
int ice_array_write_directly(const ice_placed_array *placed, const char *path, int n_threads);

#endif
