/* Solving a case, and how far its answer is from the exact one. */
#ifndef ICE_VERIFY_MEASURE_H
#define ICE_VERIFY_MEASURE_H

#include "setup/processor.h"
#include "verify/case.h"
#include "verify/front_error.h"

typedef struct {
  double relative; /* in the L2 norm: integrated over the triangles, as far as they have ice */
  double largest;  /* at any vertex with ice, in the bare unit */
  ice_front_error front; /* of a case that has one */
} ice_discrepancy;

/* Collective. Solves a case that was opened with this request, and loaded. A velocity is solved for
 * from rest, and held against the deck's first guess; a thickness is that at the end of the run,
 * and is held against the deck's. A front is measured halfway too, and the worse counts. */
ice_status ice_case_measure(const ice_case *c, ice_request request, ice_problem *problem,
                            const ice_processor *processor, ice_discrepancy *found, ice_error *err);

#endif
