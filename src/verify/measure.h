/* Solving a case, and how far its answer is from the exact one. */
#ifndef ICE_VERIFY_MEASURE_H
#define ICE_VERIFY_MEASURE_H

#include "setup/processor.h"
#include "verify/case.h"

typedef struct {
  double relative; /* in the L2 norm: integrated over the triangles */
  double largest;  /* at any vertex, in the bare unit */
} ice_discrepancy;

/* Collective. Solves a loaded case. A velocity is solved for from rest, and held against the deck's
 * first guess; a thickness is that at the end of the run, and is held against the deck's. */
ice_status ice_case_measure(const ice_case *c, ice_problem *problem, const ice_processor *processor,
                            ice_discrepancy *found, ice_error *err);

#endif
