/* Definitions that have the name of a constant, of a field or of the time. */
#ifndef ICE_DECK_SHADOWING_H
#define ICE_DECK_SHADOWING_H

#include "deck/scope.h"

/* A definition sets nothing, so this refuses one that would seem to: where the name would mean one
 * thing in expressions, and another in the equations. */
ice_status ice_shadowing_check(ice_scope *scope, const ice_deck_entries *entries, ice_error *err);

#endif
