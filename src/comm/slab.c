#include "comm/slab.h"

#include "base/memory.h"

#include <string.h>

ice_selection ice_selection_create(const ice_comm *comm, ice_slab slab, const ice_global *indices,
                                   int64_t count) {
  ice_selection selection = {ice_route_to_slabs(comm, slab.total, indices, 1, count), slab.first,
                             indices};
  if (comm->size > 1)
    selection.asked = ice_route_send(
        &selection.route, ice_duplicate(indices, count, sizeof *indices), sizeof *indices);
  return selection;
}

void ice_selection_free(ice_selection *selection) {
  if (selection->route.comm->size > 1) free((void *)selection->asked);
  ice_route_free(&selection->route);
}

/* The common sizes are spelt out, so that they are moved without a call. */
static inline void copy_item(char *to, const char *from, size_t size) {
  if (size == sizeof(double))
    memcpy(to, from, sizeof(double));
  else if (size == 1)
    *to = *from;
  else
    memcpy(to, from, size);
}

void *ice_selection_read(ice_selection *selection, const void *slab_values, size_t size) {
  const ice_global *asked = selection->asked, first = selection->first;
  char *answers = ice_alloc(selection->route.n_received, size);
#pragma omp parallel for
  for (int64_t i = 0; i < selection->route.n_received; i++)
    copy_item(answers + i * size, (const char *)slab_values + (asked[i] - first) * size, size);
  return ice_route_reply(&selection->route, answers, size);
}

void ice_selection_write(ice_selection *selection, void *values, size_t size, void *slab_values) {
  const ice_global *asked = selection->asked, first = selection->first;
  char *received = ice_route_send(&selection->route, values, size);
#pragma omp parallel for
  for (int64_t i = 0; i < selection->route.n_received; i++)
    copy_item((char *)slab_values + (asked[i] - first) * size, received + i * size, size);
  free(received);
}

static int64_t clamp(int64_t value, int64_t most) { return ice_max(0, ice_min(value, most)); }

void ice_slab_fill(const ice_comm *comm, ice_slab slab, void *slab_values, ice_global start,
                   const void *values, int64_t count, size_t size) {
  ice_global *run = ice_comm_starts(comm, count); /* where each rank's values begin, from `start` */
  int64_t *sent_before = ice_alloc(comm->size + 1, sizeof *sent_before);
  int64_t *received_before = ice_alloc(comm->size + 1, sizeof *received_before);
  for (int r = 0; r <= comm->size; r++) {
    sent_before[r] =
        clamp(ice_slab_of(slab.total, r, comm->size).first - start - run[comm->rank], count);
    received_before[r] = clamp(start + run[r] - slab.first, slab.count);
  }
  ice_exchange(comm, values, sent_before, slab_values, received_before, size);
  free(received_before);
  free(sent_before);
  free(run);
}
