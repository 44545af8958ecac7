/* HDF5 reads and converts on one thread. A long run of numbers that lies in the file just as it
 * would in memory is read past it, by all threads. */
#ifndef ICE_IO_COMMON_PLAIN_READ_H
#define ICE_IO_COMMON_PLAIN_READ_H

#include <hdf5.h>
#include <stdbool.h>

/* Reads a box of a dataset. Returns false if it is any other kind of box, or cannot be read. */
bool ice_hdf5_read_plainly(hid_t dataset, const hsize_t *start, const hsize_t *extent,
                           double *values);

#endif
