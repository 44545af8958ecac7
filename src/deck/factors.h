/* The numbers and files whose units make up the unit of a field. */
#ifndef ICE_DECK_FACTORS_H
#define ICE_DECK_FACTORS_H

#include "deck/entries.h"

typedef struct {
  const ice_entry *entry;
  const char *unit;         /* of a number */
  const ice_source *source; /* or else the file */
} ice_factor;

typedef struct {
  ice_factor *items; /* the caller frees them */
  int count;
  bool is_scaled;      /* an expression combines them, and not just passes one on */
  bool is_transformed; /* by a power, a root, or a constant or field that is no length */
} ice_factors;

ice_factors ice_deck_factors(const ice_deck *deck, ice_field_id id);

#endif
