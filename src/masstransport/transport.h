/* Time steps of a state's thickness. All collective; faults surface at the next
 * ice_system_finish(). */
#ifndef ICE_MASSTRANSPORT_TRANSPORT_H
#define ICE_MASSTRANSPORT_TRANSPORT_H

#include "state/state.h"

ice_transport ice_transport_create(ice_state *state);
void ice_transport_free(ice_transport *transport,
                        const ice_system *system); /* accepts a zeroed one */

/* After a solve, for the steps until the next, which is `interval` away at most [s]. */
void ice_transport_damp_ripples(ice_transport *transport, ice_state *state, double interval);

/* A step makes these calls in order. The first surveys the cells, and signals what is stable. */
void ice_transport_plan(ice_transport *transport, ice_state *state);

/* The step that is cheapest for its length, given the longest that are stable [s]. */
double ice_transport_cheapest_step(ice_transport *transport, ice_state *state, double substep,
                                   double longest, ice_error *err);

/* Only if a front has moved since. */
void ice_transport_plan_again(ice_transport *transport, ice_state *state);

/* Works out what flows in `transport->step`, and extrapolates the velocity to its end. */
void ice_transport_flow(ice_transport *transport, ice_state *state, int substeps);

/* Only if the sources respond: sets the thickness to what they would give if they did not. */
void ice_transport_hold_sources(ice_transport *transport, ice_state *state);

/* For sources that may jump with the thickness: see transport/threshold.h. The second follows the
 * holding, with each of its trials from 0 on. */
void ice_transport_need_brackets(ice_transport *transport, const ice_state *state, bool needs);
void ice_transport_narrow_brackets(ice_transport *transport, ice_state *state, int trial);

/* Sets the thickness, and if they respond, adds to the sums of transport/sources.h. */
void ice_transport_add_sources(ice_transport *transport, ice_state *state);

/* Gives ice that has just arrived a velocity, and keeps the old one as `before`. */
void ice_transport_carry_velocity(ice_transport *transport, ice_state *state);

/* Adds what has been budgeted since the last call to `volumes` [m^3]. */
void ice_transport_close_budget(ice_transport *transport, ice_state *state,
                                double volumes[ICE_BUDGET_TERMS], ice_error *err);

#endif
