/* Advancing a model in time. */
#ifndef ICE_MODEL_STEPPING_H
#define ICE_MODEL_STEPPING_H

#include "model/model.h"

/* Collective. Solves for the present velocity if that is not known; or else takes a batch of steps,
 * and none beyond `until`, which is counted from the start [s]. Nothing that the solver has learnt
 * outlives a batch, so a checkpoint after it needs none of that.
 *
 * A model that is driven arrives at `until` stale, since its caller may be about to set a field.
 * Its next call goes on with the same batch, which spares the solver a new aggregation.
 *
 * An interrupt takes the batch back, so that it changes no bit of the run. Only if that would leave
 * the process with no gain does the run stay where it has got to. */
ice_status ice_model_advance(ice_model *model, double until, ice_error *err);

#endif
