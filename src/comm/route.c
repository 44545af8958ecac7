#include "comm/route.h"

#include "base/memory.h"
#include "base/sort.h"

#include <mpi.h>
#include <string.h>

ice_transit *ice_exchange_begin(const ice_comm *comm, const void *sent, const int64_t *sent_before,
                                void *received, const int64_t *received_before, size_t size) {
  MPI_Request *requests = ice_alloc(2 * (int64_t)comm->size, sizeof(MPI_Request));
  MPI_Datatype item; /* counted in bytes, a message could overflow an int */
  MPI_Type_contiguous((int)size, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  for (int r = 0; r < comm->size; r++) {
    const int in = (int)(received_before[r + 1] - received_before[r]);
    const int out = (int)(sent_before[r + 1] - sent_before[r]);
    requests[r] = requests[comm->size + r] = MPI_REQUEST_NULL;
    if (in)
      MPI_Irecv((char *)received + received_before[r] * size, in, item, r, 0,
                MPI_Comm_f2c(comm->handle), &requests[r]);
    if (out)
      MPI_Isend((const char *)sent + sent_before[r] * size, out, item, r, 0,
                MPI_Comm_f2c(comm->handle), &requests[comm->size + r]);
  }
  MPI_Type_free(&item);
  return (ice_transit *)requests;
}

void ice_exchange_end(const ice_comm *comm, ice_transit *transit) {
  ICE_WAIT_FOR_RANKS(exchanges,
                     MPI_Waitall(2 * comm->size, (MPI_Request *)transit, MPI_STATUSES_IGNORE));
  free(transit);
}

void ice_exchange(const ice_comm *comm, const void *sent, const int64_t *sent_before,
                  void *received, const int64_t *received_before, size_t size) {
  if (comm->size > 1)
    ice_exchange_end(comm,
                     ice_exchange_begin(comm, sent, sent_before, received, received_before, size));
  else
    ice_copy_in_parallel((char *)received + received_before[0] * size,
                         (const char *)sent + sent_before[0] * size,
                         (sent_before[1] - sent_before[0]) * size);
}

ice_route ice_route_create(const ice_comm *comm, const int64_t *first, const int64_t *keys,
                           int stride, int64_t count) {
  ice_route route = {.comm = comm, .n_sent = count, .n_received = count};
  if (comm->size == 1) return route;

  route.sent_before = ice_alloc(comm->size + 1, sizeof *route.sent_before);
  route.received_before = ice_alloc(comm->size + 1, sizeof *route.received_before);
  route.place = ice_alloc(count, sizeof *route.place);
  for (int64_t i = 0; i < count; i++) {
    route.place[i] = (ice_local)ice_sorted_place(first + 1, comm->size - 1, keys[i * stride] + 1);
    route.sent_before[route.place[i] + 1]++;
  }
  ICE_WAIT_FOR_RANKS(reductions,
                     MPI_Alltoall(route.sent_before + 1, 1, MPI_INT64_T, route.received_before + 1,
                                  1, MPI_INT64_T, MPI_Comm_f2c(comm->handle)));
  for (int r = 0; r < comm->size; r++) {
    route.sent_before[r + 1] += route.sent_before[r];
    route.received_before[r + 1] += route.received_before[r];
  }
  route.n_received = route.received_before[comm->size];

  int64_t *placed = ice_alloc(comm->size, sizeof *placed);
  for (int64_t i = 0; i < count; i++) {
    const int rank = route.place[i];
    route.place[i] = (ice_local)(route.sent_before[rank] + placed[rank]++);
  }
  free(placed);
  return route;
}

ice_route ice_route_to_slabs(const ice_comm *comm, ice_global total, const ice_global *keys,
                             int stride, int64_t count) {
  ice_global *first = ice_alloc(comm->size, sizeof *first);
  for (int r = 0; r < comm->size; r++) first[r] = ice_slab_of(total, r, comm->size).first;
  const ice_route route = ice_route_create(comm, first, keys, stride, count);
  free(first);
  return route;
}

void ice_route_free(ice_route *route) {
  free(route->sent_before);
  free(route->received_before);
  free(route->place);
  *route = (ice_route){0};
}

void *ice_route_send(ice_route *route, void *items, size_t size) {
  if (route->comm->size == 1) return items;
  char *sorted = ice_alloc(route->n_sent, size);
#pragma omp parallel for
  for (int64_t i = 0; i < route->n_sent; i++)
    memcpy(sorted + route->place[i] * size, (char *)items + i * size, size);
  free(items);
  void *received = ice_alloc(route->n_received, size);
  ice_exchange(route->comm, sorted, route->sent_before, received, route->received_before, size);
  free(sorted);
  return received;
}

void *ice_route_reply(ice_route *route, void *answers, size_t size) {
  if (route->comm->size == 1) return answers;
  char *sorted = ice_alloc(route->n_sent, size);
  ice_exchange(route->comm, answers, route->received_before, sorted, route->sent_before, size);
  free(answers);
  char *replies = ice_alloc(route->n_sent, size);
#pragma omp parallel for
  for (int64_t i = 0; i < route->n_sent; i++)
    memcpy(replies + i * size, sorted + route->place[i] * size, size);
  free(sorted);
  return replies;
}
