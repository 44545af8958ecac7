#include "comm/comm.h"

#include "base/memory.h"

#include <mpi.h>
#include <string.h>

ice_traffic *ice_comm_traffic(void) {
  static _Thread_local ice_traffic traffic;
  return &traffic;
}

ice_status ice_agree(const ice_comm *comm, ice_error *err) {
  if (comm->size == 1) return err->status;
  int first = err->status ? comm->rank : comm->size;
  ICE_WAIT_FOR_RANKS(reductions, MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN,
                                               MPI_Comm_f2c(comm->handle)));
  if (first < comm->size) ice_comm_broadcast(comm, err, sizeof *err, first);
  return err->status;
}

static void reduce(const ice_comm *comm, void *values, int64_t count, MPI_Datatype type,
                   MPI_Op operation) {
  if (comm->size > 1)
    ICE_WAIT_FOR_RANKS(reductions, MPI_Allreduce(MPI_IN_PLACE, values, (int)count, type, operation,
                                                 MPI_Comm_f2c(comm->handle)));
}

void ice_comm_sum(const ice_comm *comm, int64_t *values, int64_t count) {
  reduce(comm, values, count, MPI_INT64_T, MPI_SUM);
}

void ice_comm_max(const ice_comm *comm, int64_t *values, int64_t count) {
  reduce(comm, values, count, MPI_INT64_T, MPI_MAX);
}

void ice_comm_max_real(const ice_comm *comm, double *values, int64_t count) {
  reduce(comm, values, count, MPI_DOUBLE, MPI_MAX);
}

void ice_comm_broadcast(const ice_comm *comm, void *data, size_t bytes, int from) {
  if (comm->size > 1)
    ICE_WAIT_FOR_RANKS(reductions,
                       MPI_Bcast(data, (int)bytes, MPI_BYTE, from, MPI_Comm_f2c(comm->handle)));
}

void ice_comm_barrier(const ice_comm *comm) {
  if (comm->size > 1) ICE_WAIT_FOR_RANKS(reductions, MPI_Barrier(MPI_Comm_f2c(comm->handle)));
}

void ice_comm_gather(const ice_comm *comm, const void *mine, size_t bytes, void *all) {
  if (comm->size > 1)
    ICE_WAIT_FOR_RANKS(reductions, MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes,
                                                 MPI_BYTE, MPI_Comm_f2c(comm->handle)));
  else
    memcpy(all, mine, bytes);
}

void *ice_comm_gather_lists(const ice_comm *comm, void *items, int64_t *count, size_t size) {
  if (comm->size == 1) return items;
  const int mine = (int)*count;
  int *counts = ice_alloc(comm->size, sizeof *counts);
  int *before = ice_alloc(comm->size + 1, sizeof *before);
  ice_comm_gather(comm, &mine, sizeof mine, counts);
  for (int r = 0; r < comm->size; r++) before[r + 1] = before[r] + counts[r];
  *count = before[comm->size];

  void *all = ice_alloc(*count, size);
  MPI_Datatype item;
  MPI_Type_contiguous((int)size, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  ICE_WAIT_FOR_RANKS(reductions, MPI_Allgatherv(items, mine, item, all, counts, before, item,
                                                MPI_Comm_f2c(comm->handle)));
  MPI_Type_free(&item);
  free(before);
  free(counts);
  free(items);
  return all;
}

int64_t ice_comm_sum_before(const ice_comm *comm, int64_t value) {
  int64_t through_mine = value;
  if (comm->size > 1)
    ICE_WAIT_FOR_RANKS(reductions, MPI_Scan(&value, &through_mine, 1, MPI_INT64_T, MPI_SUM,
                                            MPI_Comm_f2c(comm->handle)));
  return through_mine - value;
}

bool ice_comm_any(const ice_comm *comm, bool condition) {
  int64_t any = condition;
  ice_comm_max(comm, &any, 1);
  return any;
}

bool ice_comm_claim_file_lock(const ice_comm *comm) {
  const int depth = ice_file_lock_suspend();
  ice_comm_barrier(comm); /* after which no rank waits for its lock before it has answered */
  const bool has_it = ice_file_lock_try_resume(depth);
  int all_have_it = has_it;
  if (comm->size > 1)
    MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, MPI_Comm_f2c(comm->handle));
  if (!has_it) ice_file_lock_resume(depth);
  return all_have_it;
}

ice_slab ice_slab_of(ice_global total, int rank, int size) {
  const ice_global length = ice_max(1, (total + size - 1) / size);
  const ice_global first = ice_min(total, rank * length);
  return (ice_slab){total, first, ice_min(length, total - first)};
}

ice_global *ice_comm_starts(const ice_comm *comm, int64_t count) {
  ice_global *first = ice_alloc(comm->size + 1, sizeof *first);
  ice_comm_gather(comm, &count, sizeof count, first + 1);
  for (int r = 0; r < comm->size; r++) first[r + 1] += first[r];
  return first;
}
