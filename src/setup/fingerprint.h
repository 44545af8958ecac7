#ifndef ICE_SETUP_FINGERPRINT_H
#define ICE_SETUP_FINGERPRINT_H

#include "setup/problem.h"

/* Collective. A hash of all that decides a problem's answer, whatever the ranks and the solver.
 *
 * Checkpoints store it, so a problem's fingerprint must stay the same in later releases. A choice
 * counts by its number, so a new one goes at the end of its list. A new setting may count only
 * where it is not at its default. */
uint64_t ice_problem_fingerprint(const ice_problem *problem);

#endif
