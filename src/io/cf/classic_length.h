#ifndef ICE_IO_CF_CLASSIC_LENGTH_H
#define ICE_IO_CF_CLASSIC_LENGTH_H

#include "base/types.h"

/* Whether a netCDF-3 file ends before its last value. netCDF-C reads zeros there, and does not tell
 * where a variable begins. The library must have accepted the file's header. */
bool ice_classic_is_cut_short(const char *path);

#endif
