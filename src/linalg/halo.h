/* Bringing the ghosts of a back end's arrays up to date. Items are whole 32-bit words. Every rank
 * must make these calls, though each talks only to its neighbours. */
#ifndef ICE_LINALG_HALO_H
#define ICE_LINALG_HALO_H

#include "algebra/pattern.h"
#include "linalg/system.h"

/* Copies the lists. `sent` has the place of each item that goes out, by rank. */
ice_halo ice_halo_create(const ice_system *system, const int64_t *sent_before,
                         const int64_t *received_before, const ice_local *sent,
                         ice_local first_ghost);

/* The halo that answers a route along which ranks have asked for their ghosts, in ascending order.
 * `asked` has the place of each item that the route has brought. */
ice_halo ice_halo_answering(const ice_system *system, const ice_route *route,
                            const ice_local *asked, ice_local first_ghost);

void ice_halo_free(const ice_system *system, ice_halo *halo);
void ice_halo_free_messages(ice_system *system);

/* Work that neither reads the ghosts nor changes what is sent may go between these two. */
void ice_halo_begin(ice_system *system, const ice_halo *halo, const void *array, size_t size);
void ice_halo_end(ice_system *system, const ice_halo *halo, void *array, size_t size);

void ice_halo_update(ice_system *system, const ice_halo *halo, void *array, size_t size);

static inline ice_local ice_halo_length(const ice_halo *halo) {
  return halo->first_ghost + halo->n_ghosts;
}

static inline ice_ordering ice_halo_ordering(const ice_system *system, const ice_halo *halo) {
  return (ice_ordering){halo->first_ghost,
                        halo->n_ghosts ? (ice_local)halo->received_before[system->comm->rank] : 0};
}

#endif
