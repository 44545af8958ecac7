/* Comparing two results, or two meshes, field by field. */
#ifndef ICE_IO_COMPARE_H
#define ICE_IO_COMPARE_H

#include "comm/comm.h"

/* Collective. Prints how each field of `a` differs from that of `b`; either may be HDF5 or .outbin.
 * Returns ICE_DIFFERENT if any relative L2 difference is above `rtol`. Those of vx and vy are
 * relative to the whole velocity, so that a component that is only rounding noise passes. */
ice_status ice_compare_files(const ice_comm *comm, const char *a, const char *b, double rtol,
                             ice_error *err);

#endif
