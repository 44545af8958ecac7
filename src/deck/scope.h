/* The meaning of an entry's text, given all the layers and the names that they define. */
#ifndef ICE_DECK_SCOPE_H
#define ICE_DECK_SCOPE_H

#include "deck/entries.h"

typedef struct ice_scope ice_scope;

/* Evaluates every definition and constant. The entries must outlive the scope. Destroy it even
 * if this fails.
 * `rasters` is where the definitions that name a file are going to be kept, in their order. */
ice_scope *ice_scope_create(const ice_deck_entries *given, const ice_deck_entries *stored,
                            const ice_source *rasters, ice_error *err);
void ice_scope_destroy(ice_scope *scope); /* accepts NULL */

/* The entry of the latest layer that has one, the defaults included; or NULL. */
const ice_entry *ice_scope_find(const ice_scope *scope, const ice_key *key, const char *name,
                                ice_part part);

/* An expression of variables, or else a number. */
typedef struct {
  ice_program program;       /* the caller frees its code; empty for a number */
  const ice_source *rasters; /* which the program may read */
  double in_deck_units, si;  /* the number */
} ice_entry_value;

ice_status ice_scope_evaluate(ice_scope *scope, const ice_entry *entry, ice_entry_value *value,
                              ice_error *err);

/* The same for a key that takes one number. Without an entry, `si` is left as it is. */
ice_status ice_scope_read_real(ice_scope *scope, const ice_entry *entry, double *si,
                               ice_error *err);

/* A definition sets nothing, so this refuses one that would seem to: where the name would mean one
 * thing in expressions, and another in the equations. */
ice_status ice_shadowing_check(ice_scope *scope, const ice_deck_entries *entries, ice_error *err);

#endif
