/* Ways to solve a case and compare its answer with the exact one. */
#ifndef ICE_VERIFY_MEASURES_H
#define ICE_VERIFY_MEASURES_H

#include "verify/case.h"

/* One velocity solve from rest, against the deck's first guess. */
ice_measure ice_measure_velocity;

/* The thickness at the end of a run in time, against the deck's. */
ice_measure ice_measure_thickness;

#endif
