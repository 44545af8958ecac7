/* Reading and writing arrays that are spread over the ranks in slabs. All collective. */
#ifndef ICE_COMM_SLAB_H
#define ICE_COMM_SLAB_H

#include "comm/route.h"

/* A list of entries, wherever they are held, to be read or written in any number of arrays. */
typedef struct {
  ice_route route;
  ice_global first;        /* of this rank's slab */
  const ice_global *asked; /* the entries of it that the ranks want */
} ice_selection;

/* `indices` must outlive the selection. */
ice_selection ice_selection_create(const ice_comm *comm, ice_slab slab, const ice_global *indices,
                                   int64_t count);
void ice_selection_free(ice_selection *selection);

/* Returns array[indices[i]] for each i. `slab_values` is this rank's part of the array. */
void *ice_selection_read(ice_selection *selection, const void *slab_values, size_t size);

/* Takes over `values`, and sets array[indices[i]] = values[i]. No index may occur twice. */
void ice_selection_write(ice_selection *selection, void *values, size_t size, void *slab_values);

/* Copies each rank's `count` values into the array. The runs of the ranks follow each other from
 * the index `start` on. */
void ice_slab_fill(const ice_comm *comm, ice_slab slab, void *slab_values, ice_global start,
                   const void *values, int64_t count, size_t size);

#endif
