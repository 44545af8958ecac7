/* A lone number, and the unit that it may carry. */
#ifndef ICE_DECK_NUMBER_H
#define ICE_DECK_NUMBER_H

#include "deck/keys.h"

typedef struct {
  double value;
  const char *unit; /* empty for the deck unit */
} ice_number;

/* Whether the text is a number followed by nothing, or by what could be a unit. A wall-clock time
 * may also be [DAYS-]HOURS:MINUTES:SECONDS. The unit lasts as long as the text. */
bool ice_number_split(const char *text, ice_quantity quantity, ice_number *number);

/* Gives the number in the deck unit and in SI. Without a `quantity`, the unit decides. For this
 * and the next, the caller adds the place to the message of a failure. */
ice_status ice_number_convert(ice_number number, const ice_quantity *quantity, ice_unit_basis basis,
                              double *in_deck_units, double *si, ice_error *err);

/* Refuses a number that is outside the range of its key. */
ice_status ice_number_check(const ice_key *key, double in_deck_units, double si, ice_error *err);

#endif
