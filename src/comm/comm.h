/* The ranks of a run, and what they do together.
 *
 * A function marked "collective" must be called by every rank, whatever has failed on some. One
 * that returns a status returns the same one everywhere. */
#ifndef ICE_COMM_COMM_H
#define ICE_COMM_COMM_H

#include "base/error.h"

/* Either every rank of the job (MPI_COMM_WORLD), or one rank alone, which never calls MPI. */
typedef struct {
  int rank, size;
  int node_rank, node_size; /* among the ranks that share this rank's memory */
} ice_comm;

static const ice_comm ice_comm_alone = {.rank = 0, .size = 1, .node_rank = 0, .node_size = 1};

/* Joins the other ranks if a launcher started us, and shares the node's cores out among them. */
ice_status ice_comm_start(ice_comm *comm, ice_error *err);
void ice_comm_stop(void);

/* Ends every rank at once, for the faults that leave no chance to agree. */
void ice_comm_abort(int exit_status) __attribute__((noreturn));

/* Whether MPI says that it can send from and to GPU memory. */
bool ice_comm_is_cuda_aware(void);

/* All collective, and in place. */
ice_status ice_agree(const ice_comm *comm, ice_error *err); /* on the lowest rank's failure */
void ice_comm_sum(const ice_comm *comm, int64_t *values, int64_t count);
void ice_comm_max(const ice_comm *comm, int64_t *values, int64_t count);
void ice_comm_max_real(const ice_comm *comm, double *values, int64_t count);
void ice_comm_broadcast(const ice_comm *comm, void *data, size_t bytes, int from);
void ice_comm_barrier(const ice_comm *comm);

/* Collective. Gives every rank the `bytes` of each, in rank order. */
void ice_comm_gather(const ice_comm *comm, const void *mine, size_t bytes, void *all);

/* Collective. The same for lists of any length. Takes over this rank's `*count` items, and returns
 * those of all ranks, with their number in `*count`. */
void *ice_comm_gather_lists(const ice_comm *comm, void *items, int64_t *count, size_t size);

/* Collective. The sum of `value` over the ranks before this one. */
int64_t ice_comm_sum_before(const ice_comm *comm, int64_t value);

/* Collective. For each rank the sum of the counts of those before it, and then the total. */
ice_global *ice_comm_starts(const ice_comm *comm, int64_t count);

/* Collective. Whether `condition` holds on any rank. */
bool ice_comm_any(const ice_comm *comm, bool condition);

/* A rank's share of things numbered from 0: an even, consecutive run. */
typedef struct {
  ice_global total, first, count;
} ice_slab;

ice_slab ice_slab_of(ice_global total, int rank, int size);

static inline bool ice_slab_holds(ice_slab slab, ice_global index) {
  return index >= slab.first && index - slab.first < slab.count;
}

#endif
