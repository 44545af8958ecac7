/* The steps from one solve for the velocity to the next. */
#ifndef ICE_MODEL_INTERVAL_H
#define ICE_MODEL_INTERVAL_H

#include "model/snapshot.h"

/* Collective. Takes a model that is solved through one interval, which ends no later than `until`,
 * and does so again until its error is within the tolerance. An interrupt ends the interval where
 * it has got to, and may leave the model at ICE_SOLVING. The caller frees `room`, and may lend it
 * again. */
ice_status ice_interval_take(ice_model *model, ice_snapshot *room, double until, ice_error *err);

#endif
