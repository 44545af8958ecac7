/* Which arrays go into one of our HDF5 files, and where their values come from. */
#ifndef ICE_IO_LAYOUT_H
#define ICE_IO_LAYOUT_H

#include "io/output.h"

#include <hdf5.h>

/* An entry is a double, a uint8_t, an int32_t, or three ice_global. */
typedef enum { ICE_REALS, ICE_FLAGS, ICE_LABELS, ICE_CORNERS } ice_array_kind;

/* A variable with an entry for each node or face. Texts that do not apply are NULL. */
typedef struct {
  const char *group, *name;
  ice_array_kind kind;
  ice_location location;
  bool has_time;
  bool is_uniform; /* then `uniform` stands for every entry, and the array takes no disk space */
  double uniform;
  const void *values; /* this rank's slab */
  double unit;        /* reals are divided by it on the way out */
  bool is_field;      /* on the mesh, as opposed to part of it */
  bool derived;
  const char *units, *long_name, *standard_name;
} ice_array;

typedef struct {
  const ice_output *output;
  ice_array *arrays;
  int n_arrays;
} ice_layout;

ice_layout ice_layout_create(const ice_output *output);
void ice_layout_free(ice_layout *layout);

/* The type that an array has in the file, and that of vertex numbers. */
hid_t ice_layout_type(const ice_layout *layout, const ice_array *array);
hid_t ice_layout_index_type(const ice_layout *layout);

/* Fills in the extent of the array's axes, and returns how many it has. */
int ice_layout_shape(const ice_layout *layout, const ice_array *array, hsize_t shape[2]);

/* An upper bound on the size of the file. */
int64_t ice_layout_bytes(const ice_layout *layout);

#endif
