/* Aggregation for algebraic multigrid: each aggregate is a root with the nodes up to k strong
 * connections away.
 *
 * The roots are a distance-k maximal independent set (MIS-k), found in rounds (Bell, Dalton and
 * Olson 2012, SIAM J. Sci. Comput. 34, C123): a node becomes one when its priority is the highest
 * within k connections. Priorities are hashes of the nodes' global indices, so the aggregates
 * don't depend on the partition. */
#ifndef ICE_ALGEBRA_AGGREGATE_H
#define ICE_ALGEBRA_AGGREGATE_H

#include "algebra/pattern.h"
#include "algebra/sparse.h"
#include "base/hash.h"

#include <math.h>

/* A connection is strong at this share of the strongest ones at its two ends. */
#define ICE_STRENGTH_THRESHOLD 0.3F
/* A node whose connections sum to less than this share of its diagonal joins no aggregate. Basal
 * drag or Dirichlet neighbours all but fix it, so the smoother is enough. */
#define ICE_LEAST_OFF_DIAGONAL 0.2F

#define ICE_ROOT UINT32_MAX
#define ICE_NO_PRIORITY 0U

/* Arrays over nodes include the matrix's ghosts. */
typedef struct {
  ice_sparse a;
  ice_global first; /* the global index of this rank's first node */
  float *strongest; /* each node's strongest connection; 0 if it is to join no aggregate */
  uint8_t *strong;  /* for each entry; the diagonal counts as strong */
  uint32_t *priority;
  uint32_t *nearby, *farther; /* the highest within some connections, and within one more */
  bool is_first_round;
  ice_local *undecided;        /* a flag */
  ice_local first_aggregate;   /* the global index of this rank's first root */
  ice_local *aggregate_before; /* `aggregate_of` in the last round; first used to count roots */
  ice_local *aggregate_of;     /* by global index, or ICE_NO_INDEX */
} ice_aggregation;

/* Strength of connection: minus the trace of a block, which is the same in any axes. The sign
 * matters: on a stretched triangle, large entries of the other sign bind nothing. */
ICE_POINTWISE float ice_connection(const ice_sparse *a, ice_local e) {
  const ice_block block =
      a->kind == ICE_FINE ? ice_entry_load(a, e, ICE_FINE) : ice_entry_load(a, e, ICE_COARSE);
  return -(block.column[0][ICE_X] + block.column[1][ICE_Y]);
}

ICE_POINTWISE void ice_find_strongest(const ice_aggregation *job, ice_local row) {
  float strongest = 0, all = 0, diagonal = 0;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const float strength = ice_connection(&job->a, e);
    if (job->a.column[e] == row) {
      diagonal = -strength;
    } else {
      all += strength;
      strongest = strength > strongest ? strength : strongest;
    }
  }
  job->strongest[row] = all > ICE_LEAST_OFF_DIAGONAL * diagonal ? strongest : 0;
}

ICE_POINTWISE void ice_mark_strong(const ice_aggregation *job, ice_local row) {
  bool connected = false;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const ice_local other = job->a.column[e];
    const float typical = sqrtf(job->strongest[row]) * sqrtf(job->strongest[other]);
    const bool strong =
        typical > 0 && ice_connection(&job->a, e) >= ICE_STRENGTH_THRESHOLD * typical;
    job->strong[e] = strong || other == row;
    connected |= strong;
  }
  /* Two equal priorities may both win, which does no harm. */
  job->priority[row] =
      connected ? 1 + (uint32_t)(ice_hash(0, job->first + row) >> 33) : ICE_NO_PRIORITY;
}

ICE_POINTWISE uint32_t ice_highest_connected(const ice_aggregation *job, const uint32_t *priorities,
                                             ice_local row) {
  uint32_t highest = ICE_NO_PRIORITY;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const uint32_t priority = job->strong[e] * priorities[job->a.column[e]];
    highest = priority > highest ? priority : highest;
  }
  return highest;
}

/* A decision is final, so what has seen only decided nodes needs no second look. */
ICE_POINTWISE bool ice_is_decided(uint32_t priority) {
  return priority == ICE_ROOT || priority == ICE_NO_PRIORITY;
}

ICE_POINTWISE void ice_spread_priority(const ice_aggregation *job, ice_local row) {
  if (job->is_first_round || !ice_is_decided(job->farther[row]))
    job->farther[row] = ice_highest_connected(job, job->nearby, row);
}

ICE_POINTWISE void ice_decide_root(const ice_aggregation *job, ice_local row) {
  const uint32_t priority = job->priority[row];
  if (ice_is_decided(priority)) return;
  const uint32_t highest = ice_highest_connected(job, job->nearby, row);
  if (highest == priority)
    job->priority[row] = ICE_ROOT;
  else if (highest == ICE_ROOT)
    job->priority[row] = ICE_NO_PRIORITY;
  else
    ice_atomic_set_flag(job->undecided);
}

ICE_POINTWISE void ice_count_root(const ice_aggregation *job, ice_local row) {
  job->aggregate_before[row] = job->priority[row] == ICE_ROOT;
}

/* After a prefix sum over those counts. */
ICE_POINTWISE void ice_number_root(const ice_aggregation *job, ice_local row) {
  job->aggregate_of[row] = job->priority[row] == ICE_ROOT
                               ? job->first_aggregate + job->aggregate_before[row]
                               : ICE_NO_INDEX;
}

/* A node joins the aggregate that it is most strongly connected to. */
ICE_POINTWISE void ice_join_aggregate(const ice_aggregation *job, ice_local row) {
  ice_local aggregate = job->aggregate_before[row];
  if (aggregate == ICE_NO_INDEX && job->strongest[row] > 0) {
    float best = 0;
    for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
      const ice_local offered = job->aggregate_before[job->a.column[e]];
      if (offered == ICE_NO_INDEX) continue;
      const float strength = ice_connection(&job->a, e);
      if (strength > best &&
          (job->strong[e] || strength >= ICE_STRENGTH_THRESHOLD * job->strongest[row]))
        best = strength, aggregate = offered;
    }
  }
  job->aggregate_of[row] = aggregate;
}

#endif
