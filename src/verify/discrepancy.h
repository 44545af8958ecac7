/* How far an answer is from the exact one. */
#ifndef ICE_VERIFY_DISCREPANCY_H
#define ICE_VERIFY_DISCREPANCY_H

#include "setup/problem.h"

typedef struct {
  double relative; /* in the L2 norm: integrated over the triangles */
  double largest;  /* at any vertex, in the bare unit */
} ice_discrepancy;

/* Collective. The answer has `count` components, each a slab of nodes in SI. The exact ones are the
 * deck's expressions for the fields from `first` on, whose bare unit is `unit` in SI. */
ice_discrepancy ice_discrepancy_of(const ice_problem *problem, const double *const answer[],
                                   ice_field_id first, int count, double unit);

#endif
