/* The keys that say when a run in time ends, and when it writes. */
#ifndef ICE_DECK_TIMES_H
#define ICE_DECK_TIMES_H

#include "deck/deck.h"

/* Sets time.evolves, and refuses times that don't fit together. */
ice_status ice_times_check(ice_deck *deck, ice_error *err);

/* Whether a source is needed only at time.start: the state, a `where`, or the mesh's mask. */
bool ice_deck_reads_once(const ice_deck *deck, const ice_source *source);

#endif
