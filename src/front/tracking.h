/* Placing, moving and cutting a state's sharp front. All collective, and for a sheet that has one.
 * Faults surface at the next ice_system_finish(). */
#ifndef ICE_FRONT_TRACKING_H
#define ICE_FRONT_TRACKING_H

#include "masstransport/transport.h"

/* Gives the sheet a front, unless it has one: so far nowhere, if it has no level set. */
void ice_front_need(ice_front *front, ice_state *state);
void ice_front_free(ice_front *front, const ice_system *system); /* accepts a zeroed one */

/* Makes the level set a distance that agrees with the thickness. */
void ice_front_place(ice_front *front, ice_state *state);

/* Then, in time, this makes the thickness beyond the front fit it. */
void ice_front_fill_rim(ice_front *front, ice_state *state);

/* Begins a step, and signals the inverse of the longest that the front allows. `rate` is what
 * works out calving.rate, or NULL if that is no expression that changes. */
void ice_front_limit_step(ice_front *front, ice_state *state, const ice_evaluation *rate);

/* Takes the rates anew, if the time has changed them since, and signals likewise. */
void ice_front_find_rates(const ice_front *front, ice_state *state, const ice_evaluation *rate);

/* The first moves the front over the transport's step. The second follows the transport, and
 * squares its thickness with the volume behind the front. */
void ice_front_begin_step(ice_front *front, ice_transport *transport, ice_state *state);
void ice_front_end_step(ice_front *front, const ice_transport *transport, ice_state *state);

/* Then, where a rate or a law calves it, the second heeds how the step has changed the ice. */
bool ice_front_needs_revising(const ice_front *front, const ice_state *state);
void ice_front_revise_step(ice_front *front, ice_state *state, const ice_evaluation *rate);

/* Takes open water out of the ice, and if asked, all that meets a criterion. Books what goes. */
void ice_front_cut(ice_front *front, ice_state *state, bool applies_criteria, ice_error *err);

#endif
