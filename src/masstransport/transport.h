/* Time steps of a state's thickness. All collective. */
#ifndef ICE_MASSTRANSPORT_TRANSPORT_H
#define ICE_MASSTRANSPORT_TRANSPORT_H

#include "state/state.h"

/* A failure surfaces at the next ice_system_finish(). */
ice_transport ice_transport_create(ice_state *state);
void ice_transport_free(ice_transport *transport,
                        const ice_system *system); /* accepts a zeroed one */

/* Begins a step, and signals the inverse of the longest that is stable. */
void ice_transport_limit_step(ice_transport *transport, const ice_state *state);

/* Then this moves the ice, with the velocity and the sources held [s]. */
void ice_transport_step(ice_transport *transport, ice_state *state, double step);

/* Extrapolates the state's velocity over that step, and keeps the old one as `before`. */
void ice_transport_guess_velocity(ice_transport *transport, ice_state *state);

/* Adds what has been budgeted since the last call to `volumes` [m^3]. */
void ice_transport_close_budget(ice_transport *transport, ice_state *state,
                                double volumes[ICE_BUDGET_TERMS], ice_error *err);

#endif
