/* Where steps and solves must fall, to follow the forcing. Times count from the start [s]. */
#ifndef ICE_FORCING_TIMING_H
#define ICE_FORCING_TIMING_H

#include "forcing/forcing.h"

/* Steps need to know of the fields that feed sources, and solves of those that feed the flow. */
typedef enum { ICE_FOR_STEPS, ICE_FOR_SOLVES } ice_forcing_use;

/* A span that is too short to matter, but well clear of rounding [s]. */
double ice_forcing_instant(const ice_forcing *forcing, double elapsed);

/* The first time between these two at which a series has a record, or an expression jumps at once
 * everywhere; or else `until`. A jump needs two solves, an instant before it and an instant after.
 */
double ice_forcing_next_landing(const ice_forcing *forcing, ice_forcing_use use, double elapsed,
                                double until);

/* Collective. By what share of its size the value that an expression has halfway between two times
 * may miss its mean; the most for any that reads `t`. */
double ice_forcing_bend(ice_forcing *forcing, ice_forcing_use use, double elapsed, double until,
                        ice_error *err);

#endif
