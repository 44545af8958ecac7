/* Whether a span of time is short enough to follow a series, or an expression of time. */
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
  ice_bound_program bound; /* without a program, its one input is the value */
  /* For each input that is a series, its values at the end of the span. */
  const double *later[ICE_MOST_INPUTS];
  const bool *only; /* see ice_evaluation */
  /* For a field on the triangles, of which each vertex then takes one; or else NULL. */
  const ice_local *corner_start, *corner;
  int time;          /* the variable */
  ice_interval span; /* [yr] */
} ice_gauge;

/* The variables at the start of the span as `low`, and at its end as `high`. */
ICE_POINTWISE void ice_gauge_ends(const ice_gauge *job, int64_t place, ice_interval *ends) {
  ends[ICE_FRONT_COSINE] = ice_spanning(1, 1);
  for (int k = 0; k < job->bound.n_inputs; k++) {
    ice_input input = job->bound.inputs[k];
    ends[input.variable].low = ice_input_at(&input, job->bound.triangles, place) / input.unit;
    if (job->later[k]) input.values = job->later[k];
    ends[input.variable].high = ice_input_at(&input, job->bound.triangles, place) / input.unit;
  }
  ends[job->time] = job->span;
}

/* A share of the way through the span. */
ICE_POINTWISE double ice_gauge_sample(const ice_gauge *job, const ice_interval *ends,
                                      double share) {
  double variables[ICE_MOST_INPUTS];
  variables[ICE_FRONT_COSINE] = 1;
  for (int k = 0; k < job->bound.n_inputs; k++) {
    const int i = job->bound.inputs[k].variable;
    variables[i] = ends[i].low + share * (ends[i].high - ends[i].low);
  }
  return job->bound.program.length ? ice_program_run(&job->bound.program, variables)
                                   : variables[job->bound.inputs[0].variable];
}

/* For each owned vertex. Simpson's rule tells the error of a smooth expression, and its range tells
 * of what lies between the samples. A steady trend has no such error, but its mean hides ice that
 * is gone or afloat for a part of a long span. */
ICE_POINTWISE void ice_gauge_bend(const ice_gauge *job, ice_local v, double *sums) {
  const double negligible = 1e-3; /* so that the tail of a pulse need not be followed */
  const double weight_of_trend = 0.02 * fmin(job->span.high - job->span.low, 1.0);
  if (job->only && !job->only[v]) return;
  ice_interval ends[ICE_MOST_INPUTS];
  ice_gauge_ends(job, job->corner ? job->corner[job->corner_start[v]] / 3 : v, ends);
  double at[3];
  for (int i = 0; i < 3; i++) at[i] = ice_gauge_sample(job, ends, 0.5 * i);
  if (!isfinite(at[0] + at[1] + at[2])) return; /* it is free there, or will be refused */
  for (int k = 0; k < job->bound.n_inputs; k++) {
    ice_interval *range = &ends[job->bound.inputs[k].variable];
    *range = ice_spanning(range->low, range->high);
  }
  const ice_interval seen = ice_hull(ice_spanning(at[0], at[2]), ice_spanning(at[1], at[1])),
                     range = job->bound.program.length
                                 ? ice_program_bound(&job->bound.program, ends, false).range
                                 : seen;
  const double size = fmax(fabs(seen.low), fabs(seen.high)) + negligible,
               unseen = range.high - range.low - (seen.high - seen.low), trend = at[2] - at[0];
  sums[ICE_GAUGE_ERROR] += fabs(at[0] + at[2] - 2 * at[1]) / 6 +
                           (isfinite(unseen) ? fmax(unseen, 0.0) : size) / 6 +
                           weight_of_trend * trend * trend / size;
  sums[ICE_GAUGE_SIZE] += size;
}

#endif
