/* Sending items to the ranks that are responsible for them, and getting an answer to each.
 * Everything here is collective. On one rank, nothing is copied. */
#ifndef ICE_COMM_ROUTE_H
#define ICE_COMM_ROUTE_H

#include "comm/comm.h"

typedef struct {
  const ice_comm *comm;
  int64_t n_sent, n_received;
  int64_t *sent_before, *received_before; /* for each rank, the items to or from lower ranks */
  ice_local *place;                       /* of each item, once sorted by destination */
} ice_route;

/* Item i goes to the rank r for which first[r] <= keys[i * stride] < first[r + 1]. */
ice_route ice_route_create(const ice_comm *comm, const int64_t *first, const int64_t *keys,
                           int stride, int64_t count);

/* The same, to the rank whose slab of `total` things holds the key. */
ice_route ice_route_to_slabs(const ice_comm *comm, ice_global total, const ice_global *keys,
                             int stride, int64_t count);

void ice_route_free(ice_route *route);

/* Takes over the n_sent items, and returns the n_received: by sender, each in its own order. */
void *ice_route_send(ice_route *route, void *items, size_t size);

/* Takes over an answer to each item received, and returns the answer to each item sent. */
void *ice_route_reply(ice_route *route, void *answers, size_t size);

/* Sends rank r the items from sent_before[r] on, and receives its own from received_before[r] on.
 * Each list has an entry for every rank, and one more to end the last. */
void ice_exchange(const ice_comm *comm, const void *sent, const int64_t *sent_before,
                  void *received, const int64_t *received_before, size_t size);

/* The same in two steps, on more than one rank, so that work can go on between them. The buffers
 * may be on a GPU if MPI is CUDA-aware. */
typedef struct ice_transit ice_transit;
ice_transit *ice_exchange_begin(const ice_comm *comm, const void *sent, const int64_t *sent_before,
                                void *received, const int64_t *received_before, size_t size);
void ice_exchange_end(const ice_comm *comm, ice_transit *transit);

#endif
