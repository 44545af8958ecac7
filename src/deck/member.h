/* What an ensemble needs to know of its members' decks. */
#ifndef ICE_DECK_MEMBER_H
#define ICE_DECK_MEMBER_H

#include "deck/deck.h"
#include "deck/paths.h"

/* Refuses a heading that is no key. The caller adds the place to the message. */
ice_status ice_column_check(const char *heading, ice_error *err);

/* Whether the entry holds, and names a file that the run reads. */
bool ice_entry_is_input(const ice_entry *entry);

/* Whether the entry is a definition from the command line or a cell. */
bool ice_deck_is_given_definition(const ice_deck *deck, const ice_entry *entry);

/* Whether an expression that holds has this name in it. */
bool ice_deck_uses(const ice_deck *deck, const char *name);

/* A hash of all that a resolved deck says of its result, with the stamps of the files that it
 * reads. It leaves out where the run computes and writes. Fails if a file is missing. */
ice_status ice_deck_stamp(const ice_deck *deck, uint64_t *stamp, ice_error *err);

/* A hash that changes when a file is written or replaced, on any node; 0 if there is no file. */
uint64_t ice_file_stamp(const char *path);

#endif
