/* Warnings about a problem that can be solved, but is probably not the one that was meant. */
#ifndef ICE_MODEL_DOUBTS_H
#define ICE_MODEL_DOUBTS_H

#include "model/problem.h"

/* Collective. The mesh must have all its fields. */
void ice_warn_of_doubts(const ice_problem *problem);

#endif
