/* How far a front is from the exact one. */
#ifndef ICE_VERIFY_FRONT_ERROR_H
#define ICE_VERIFY_FRONT_ERROR_H

#include "verify/case.h"

/* Distances [m], which are infinite if there is no front. */
typedef struct {
  double rms; /* along its length */
  double largest;
} ice_front_error;

/* Collective. The front is the zero contour of `level`, a slab of nodes. `exact` is the signed
 * distance from where it should be. */
ice_front_error ice_front_error_of(const ice_mesh *mesh, const double *level,
                                   const ice_source *exact);

#endif
