#ifndef ICE_VERIFY_VELOCITY_H
#define ICE_VERIFY_VELOCITY_H

#include "verify/case.h"

/* One velocity solve from rest, against what was the problem's first guess. */
ice_measure ice_measure_velocity;

#endif
