/* What the edges that meet at a vertex do to it: fronts push it, and walls guide it. */
#ifndef ICE_STATE_BOUNDARY_EDGES_H
#define ICE_STATE_BOUNDARY_EDGES_H

#include "state/state_data.h"

/* Collective. Fills in the sheet's extent and sides, and makes its borders and walls. */
void ice_boundary_edges_find(ice_state *state);

#endif
