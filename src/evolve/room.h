/* The room that ice has: the triangles inside the front of the ice level set, or without one, all.
 * It is found on the host, and then a sheet is made of it on the processor. All collective. */
#ifndef ICE_EVOLVE_ROOM_H
#define ICE_EVOLVE_ROOM_H

#include "evolve/changes.h"
#include "model/simulation.h"

/* See ice_sheet. */
typedef struct {
  bool *has_room, *is_pinch;
  uint8_t *sides;
} ice_room;

/* Between planning a simulation and starting it. Also gives its equations every field that time
 * steps read or change. */
ice_room ice_room_find(ice_simulation *sim, const ice_changes *changes);
void ice_room_free(ice_room *room);

/* Of a simulation that has been started. A failure surfaces at the next ice_system_finish(). */
ice_sheet ice_sheet_create(const ice_simulation *sim, const ice_room *room);
void ice_sheet_free(ice_sheet *sheet, const ice_system *system); /* accepts a zeroed sheet */

#endif
