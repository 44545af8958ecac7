/* The error control of a run in time, which docs/time.md explains. Steps move the ice, with a
 * velocity that they extrapolate. An interval is the steps from one solve for it to the next.
 *
 * An excess is an estimate of an error, as a multiple of what time.tolerance aims at. */
#ifndef ICE_MODEL_PACE_H
#define ICE_MODEL_PACE_H

#include "backend/backend.h"

/* Of a volume, over the last century or so [m^3]. */
typedef struct {
  double error, allowed;
} ice_account;

typedef struct {
  double tolerance, year /* [s] */;
  double interval,
      step;      /* that the flow and the sources are expected to allow; 0 if not known [s] */
  double excess; /* of the interval before */
  ice_account accounts[ICE_ACCOUNTS];
} ice_pace;

/* A step or an interval with more than this is taken again. */
#define ICE_MOST_EXCESS 2.5

/* From the sums of transport/sources.h. */
double ice_excess_of_sources(const ice_pace *pace, const double *sums, double step);

/* From the same, if an expression for a source reads the ice. */
double ice_excess_of_stride(const ice_pace *pace, const double *sums, double step);

/* From ice_forcing_bend(), for a step or for an interval. */
double ice_excess_of_bend(const ice_pace *pace, double bend, double span, bool is_interval);

/* The length that should follow one with this excess. It may have been cut short of what was
 * planned. */
double ice_next_length(double length, double planned, double excess);

/* An interval that has been solved for. */
typedef struct {
  double length, sure;   /* that is known to be stable; 0 if not known [s] */
  double sums[ICE_SUMS]; /* of transport/drift.h */
  double bend_excess;
  bool is_forced; /* whether the flow can change by itself, and not only by changing the ice */
} ice_interval_report;

/* Whether it asks for a shorter one. */
bool ice_pace_is_exceeded(const ice_pace *pace, const ice_interval_report *report);

/* Whether it is within the tolerance. Either way it sets the length of the next. */
bool ice_pace_accepts(ice_pace *pace, const ice_interval_report *report);

/* How much of its drift the acceleration should take in. */
double ice_share_of_drift(const ice_interval_report *report);

/* The tolerance, as a multiple of its default. */
static inline double ice_looseness(const ice_pace *pace) { return pace->tolerance / 0.003; }

/* The residual that even a rough solve must reach. */
static inline double ice_loosest_residual(const ice_pace *pace) { return 6 * pace->tolerance; }

#endif
