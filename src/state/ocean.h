/* Keeping track of where the ocean gets to; see fields/ocean.h. All collective. */
#ifndef ICE_STATE_OCEAN_H
#define ICE_STATE_OCEAN_H

#include "state/state.h"

/* From the next update on. Until then, no water is ocean. */
void ice_state_track_ocean(ice_state *state);

/* Does the flooding that an update has signalled for. */
void ice_state_settle_ocean(ice_state *state, ice_signals signals, ice_error *err);

/* Spreads ICE_OCEAN over all ICE_ENCLOSED that joins it, in an array whose ghosts are set. */
void ice_state_flood(ice_state *state, int32_t *water, ice_error *err);

#endif
