/* Grouping a level's nodes into aggregates, each a root with the nodes up to two strong links away.
 *
 * Roots are found in rounds (Bell, Dalton and Olson 2012, SIAM J. Sci. Comput. 34, C123): a node
 * becomes one when its claim is the highest within two links. Claims are hashes of the nodes'
 * numbers over all ranks, so the aggregates don't depend on how the nodes are shared out. */
#ifndef ICE_ALGEBRA_AGGREGATE_H
#define ICE_ALGEBRA_AGGREGATE_H

#include "algebra/pattern.h"
#include "algebra/sparse.h"
#include "base/hash.h"

#include <math.h>

/* A link is strong at this share of the strongest ones at its two ends. */
#define ICE_STRONG_LINK 0.3F
/* The smoother alone settles a node whose links make up less than this share of its diagonal: one
 * that its bed, or held neighbours, all but fix. */
#define ICE_LINKED_SHARE 0.2F

#define ICE_ROOT UINT32_MAX
#define ICE_NO_CLAIM 0U

/* Arrays over nodes have room for the matrix's ghosts. */
typedef struct {
  ice_sparse a;
  ice_global first;         /* the number of this rank's first node */
  float *strongest;         /* each node's strongest link; 0 if it is to join no aggregate */
  uint8_t *strong;          /* for each entry; the diagonal counts as strong */
  uint32_t *claim, *nearby; /* each node's own, and the highest within one link */
  ice_local *undecided;     /* a flag */
  ice_local first_name;     /* of this rank's roots */
  ice_local *joined_before; /* names of aggregates, or ICE_NO_NAME; first used to count roots */
  ice_local *joined;
} ice_aggregation;

/* How hard an entry drags a node along with its neighbour, whichever way the axes point. The sign
 * matters: on a stretched triangle, large entries of the other sign bind nothing. */
ICE_POINTWISE float ice_link(const ice_sparse *a, ice_local e) {
  const ice_block block =
      a->kind == ICE_FINE ? ice_entry_load(a, e, ICE_FINE) : ice_entry_load(a, e, ICE_COARSE);
  return -(block.column[0][ICE_X] + block.column[1][ICE_Y]);
}

ICE_POINTWISE void ice_find_strongest(const ice_aggregation *job, ice_local row) {
  float strongest = 0, all = 0, diagonal = 0;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const float link = ice_link(&job->a, e);
    if (job->a.column[e] == row) {
      diagonal = -link;
    } else {
      all += link;
      strongest = link > strongest ? link : strongest;
    }
  }
  job->strongest[row] = all > ICE_LINKED_SHARE * diagonal ? strongest : 0;
}

ICE_POINTWISE void ice_mark_strong(const ice_aggregation *job, ice_local row) {
  bool linked = false;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const ice_local other = job->a.column[e];
    const float typical = sqrtf(job->strongest[row]) * sqrtf(job->strongest[other]);
    const bool strong = typical > 0 && ice_link(&job->a, e) >= ICE_STRONG_LINK * typical;
    job->strong[e] = strong || other == row;
    linked |= strong;
  }
  /* Two equal claims may both win, which does no harm. */
  job->claim[row] = linked ? 1 + (uint32_t)(ice_hash(0, job->first + row) >> 33) : ICE_NO_CLAIM;
}

ICE_POINTWISE uint32_t ice_highest_linked(const ice_aggregation *job, const uint32_t *claims,
                                          ice_local row) {
  uint32_t highest = ICE_NO_CLAIM;
  for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
    const uint32_t claim = job->strong[e] ? claims[job->a.column[e]] : highest;
    highest = claim > highest ? claim : highest;
  }
  return highest;
}

ICE_POINTWISE void ice_spread_claims(const ice_aggregation *job, ice_local row) {
  if (job->nearby[row] != ICE_ROOT) job->nearby[row] = ice_highest_linked(job, job->claim, row);
}

ICE_POINTWISE void ice_settle_claim(const ice_aggregation *job, ice_local row) {
  const uint32_t claim = job->claim[row];
  if (claim == ICE_ROOT || claim == ICE_NO_CLAIM) return;
  const uint32_t highest = ice_highest_linked(job, job->nearby, row);
  if (highest == claim)
    job->claim[row] = ICE_ROOT;
  else if (highest == ICE_ROOT)
    job->claim[row] = ICE_NO_CLAIM;
  else
    ice_raise_flag(job->undecided);
}

ICE_POINTWISE void ice_count_root(const ice_aggregation *job, ice_local row) {
  job->joined_before[row] = job->claim[row] == ICE_ROOT;
}

/* After a running sum over those counts. */
ICE_POINTWISE void ice_name_root(const ice_aggregation *job, ice_local row) {
  job->joined[row] =
      job->claim[row] == ICE_ROOT ? job->first_name + job->joined_before[row] : ICE_NO_NAME;
}

/* A node joins the aggregate that it is most strongly linked to. */
ICE_POINTWISE void ice_join_aggregate(const ice_aggregation *job, ice_local row) {
  ice_local name = job->joined_before[row];
  if (name == ICE_NO_NAME && job->strongest[row] > 0) {
    float best = 0;
    for (ice_local e = job->a.start[row]; e < job->a.start[row + 1]; e++) {
      const ice_local offered = job->joined_before[job->a.column[e]];
      if (offered == ICE_NO_NAME) continue;
      const float link = ice_link(&job->a, e);
      if (link > best && (job->strong[e] || link >= ICE_STRONG_LINK * job->strongest[row]))
        best = link, name = offered;
    }
  }
  job->joined[row] = name;
}

#endif
