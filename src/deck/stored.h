/* What the settings in a mesh file say of the state that it holds. */
#ifndef ICE_DECK_STORED_H
#define ICE_DECK_STORED_H

#include "deck/scope.h"

/* Fills deck->stored, and settles deck->front and time.needs.
 * The other members must have been read. */
ice_status ice_stored_read(ice_deck *deck, ice_scope *scope, const ice_deck_entries *stored,
                           ice_error *err);

/* That of the mesh file, or the deck's if the file states none. */
ice_friction_law ice_stored_friction_law(const ice_deck *deck);

#endif
