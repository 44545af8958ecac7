#ifndef ICE_LINALG_DENSE_H
#define ICE_LINALG_DENSE_H

#include "linalg/system.h"

/* The inverse of a small ICE_COARSE matrix that one rank holds whole, as a full matrix in the back
 * end's memory. Unknowns that add no stiffness of their own are left out. */
double *ice_dense_inverse(const ice_system *system, const ice_sparse *matrix);

#endif
