/* The ranks of a run, and what they do together.
 *
 * A function marked "collective" must be called by every rank, whatever has failed on some. One
 * that returns a status returns the same one everywhere. */
#ifndef ICE_COMM_COMM_H
#define ICE_COMM_COMM_H

#include "base/clock.h"
#include "base/error.h"
#include "base/file_lock.h"
#include "base/log.h"

/* The ranks of an MPI communicator. One rank alone never calls MPI. */
typedef struct {
  int rank, size;
  int node_rank, node_size; /* among the ranks that share this rank's memory */
  int threads;              /* this rank's share of the node's cores; 0 leaves it to OpenMP */
  int handle;               /* from MPI_Comm_c2f(), which keeps mpi.h out of this header */
  ice_log *log;             /* NULL on all ranks but the first */
} ice_comm;

static const ice_comm ice_comm_alone = {
    .rank = 0, .size = 1, .node_rank = 0, .node_size = 1, .threads = 0, .handle = 0, .log = NULL};

/* Collective. The ranks of a communicator, which stays the caller's, as yet without a log. */
ice_comm ice_comm_join(int handle);

bool ice_mpi_is_running(void);

/* Whether MPI says that it can send from and to GPU memory. */
bool ice_comm_is_cuda_aware(void);

/* What this thread has had to do with other ranks, since it began. */
typedef struct {
  int64_t exchanges, reductions; /* with neighbours, and with all ranks */
  int64_t in_linear_iterations;  /* of both */
  double wait_seconds;
} ice_traffic;

ice_traffic *ice_comm_traffic(void);

/* For a call of MPI that waits for other ranks, and counts as one of `counter`. */
#define ICE_WAIT_FOR_RANKS(counter, call)                                                          \
  do {                                                                                             \
    const double began_waiting = ice_clock();                                                      \
    ICE_WITHOUT_FILE_LOCK(call);                                                                   \
    ice_comm_traffic()->counter++;                                                                 \
    ice_comm_traffic()->wait_seconds += ice_clock() - began_waiting;                               \
  } while (0)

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

/* Collective, with the file lock held. MPI-IO waits for other ranks inside HDF5, where the lock
 * cannot be suspended. That is safe only if this returns true: every rank holds it at once. */
bool ice_comm_claim_file_lock(const ice_comm *comm);

/* A rank's share of things numbered from 0: an even, consecutive run. */
typedef struct {
  ice_global total, first, count;
} ice_slab;

ice_slab ice_slab_of(ice_global total, int rank, int size);

static inline bool ice_slab_holds(ice_slab slab, ice_global index) {
  return index >= slab.first && index - slab.first < slab.count;
}

#endif
