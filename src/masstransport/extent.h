/* The room that ice has: the triangles inside the front of the ice level set, or without one, all.
 * It is found on the host. All collective. */
#ifndef ICE_MASSTRANSPORT_EXTENT_H
#define ICE_MASSTRANSPORT_EXTENT_H

#include "forcing/dependencies.h"
#include "stressbalance/stress_balance.h"

/* See ice_sheet. */
typedef struct {
  bool *has_room, *is_pinch;
  uint8_t *sides;
} ice_room;

/* Between planning a simulation and starting it. Also gives its equations every field that time
 * steps read or change. */
ice_room ice_room_find(ice_simulation *sim, const ice_changes *changes);
void ice_room_free(ice_room *room);

#endif
