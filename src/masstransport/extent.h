/* The room that ice has: the triangles inside the front of the ice level set, or without one, all.
 * It is found on the host. All collective. */
#ifndef ICE_MASSTRANSPORT_EXTENT_H
#define ICE_MASSTRANSPORT_EXTENT_H

#include "forcing/dependencies.h"
#include "stressbalance/stress_balance.h"

/* See ice_transport. */
typedef struct {
  bool *in_extent, *is_pinch;
  uint8_t *sides;
} ice_extent;

/* Between planning a simulation and starting it. Also gives its equations every field that time
 * steps read or change. */
ice_extent ice_extent_find(ice_stress_balance *sim, const ice_dependencies *dependencies);
void ice_extent_free(ice_extent *room);

#endif
