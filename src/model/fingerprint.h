#ifndef ICE_MODEL_FINGERPRINT_H
#define ICE_MODEL_FINGERPRINT_H

#include "model/problem.h"

/* Collective. A hash of all that decides a problem's answer, whatever the ranks and the solver.
 * Checkpoints store it, so a problem's fingerprint must stay the same in later releases. */
uint64_t ice_problem_fingerprint(const ice_problem *problem);

#endif
