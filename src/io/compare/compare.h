/* Comparing two results, or two meshes: every field and every total, at every step. */
#ifndef ICE_IO_COMPARE_COMPARE_H
#define ICE_IO_COMPARE_COMPARE_H

#include "comm/comm.h"

/* Collective. Prints how `a` differs from `b`; either may be HDF5 or .outbin. Returns ICE_DIFFERENT
 * if any relative L2 difference is above `rtol`, or if one file lacks a step or a variable that it
 * should share with the other. */
ice_status ice_compare_files(const ice_comm *comm, const char *a, const char *b, double rtol,
                             ice_error *err);

#endif
