/* Solving the cases on ever finer meshes, to see how fast their errors fall. */
#ifndef ICE_VERIFY_VERIFY_H
#define ICE_VERIFY_VERIFY_H

#include "setup/problem.h"

/* Collective. Studies the case that the request names as its input, or all if that is NULL, and
 * prints what it finds. Fails with ICE_DIFFERENT if any misses. */
ice_status ice_verify(const ice_comm *comm, ice_request request, ice_error *err);

#endif
