/* The boundary conditions of a deck. */
#ifndef ICE_DECK_CONDITIONS_H
#define ICE_DECK_CONDITIONS_H

#include "deck/scope.h"

/* Fills deck->conditions, from the stored settings and the deck's own entries. */
ice_status ice_conditions_read(ice_deck *deck, ice_scope *scope, const ice_deck_entries *stored,
                               ice_error *err);
void ice_conditions_free(ice_deck *deck);

#endif
