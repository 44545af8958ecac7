#ifndef ICE_IO_HDF5_STEPS_H
#define ICE_IO_HDF5_STEPS_H

#include "io/common/writer.h"

extern const ice_steps_format ice_hdf5_steps_format;

#endif
