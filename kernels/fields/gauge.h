/* Whether a span of time is short enough to follow an expression of `t`. */
#ifndef ICE_FIELDS_GAUGE_H
#define ICE_FIELDS_GAUGE_H

#include "base/interval.h"
#include "fields/expression.h"

/* Sums over the vertices, in the deck's units. */
enum {
  ICE_GAUGE_ERROR, /* by which the value in the middle of the span may miss the mean */
  ICE_GAUGE_SIZE,  /* of the values */
  ICE_GAUGE_SUMS
};

typedef struct {
  ice_bound_program bound;
  const bool *only; /* see ice_evaluation */
  /* For a field on the triangles, of which each vertex then takes one; or else NULL. */
  const ice_local *corner_start, *corner;
  int time;          /* the variable */
  ice_interval span; /* [yr] */
} ice_gauge;

/* For each owned vertex. Simpson's rule tells the error of a smooth expression, and its range tells
 * of what lies between the samples. */
ICE_POINTWISE void ice_gauge_bend(const ice_gauge *job, ice_local v, double *sums) {
  const double negligible = 1e-3; /* so that the tail of a pulse need not be followed */
  if (job->only && !job->only[v]) return;
  double variables[ICE_MOST_INPUTS], at[3];
  ice_bind_variables(variables, &job->bound,
                     job->corner ? job->corner[job->corner_start[v]] / 3 : v);
  for (int i = 0; i < 3; i++) {
    variables[job->time] = job->span.low + 0.5 * i * (job->span.high - job->span.low);
    at[i] = ice_program_run(&job->bound.program, variables);
  }
  const ice_interval seen = ice_hull(ice_spanning(at[0], at[2]), ice_spanning(at[1], at[1])),
                     range = ice_program_bound(&job->bound.program, variables, job->time, job->span)
                                 .range;
  const double size = fmax(fabs(seen.low), fabs(seen.high)) + negligible;
  if (!isfinite(at[0] + at[1] + at[2])) return; /* it is free there, or will be refused */
  const double unseen = range.high - range.low - (seen.high - seen.low);
  sums[ICE_GAUGE_ERROR] +=
      fabs(at[0] + at[2] - 2 * at[1]) / 6 + (isfinite(unseen) ? fmax(unseen, 0.0) / 6 : 0);
  sums[ICE_GAUGE_SIZE] += size;
}

#endif
