/* The search for what a misspelt word was meant to be. */
#ifndef ICE_DECK_NEAREST_H
#define ICE_DECK_NEAREST_H

#include "base/error.h"

enum { ICE_LONGEST_NAME = 200 }; /* of a boundary or a definition [bytes] */

/* Start it as {0}. Both the word and the names may be cut short. */
typedef struct {
  char name[2 * ICE_LONGEST_NAME];
  int distance;
} ice_nearest;

/* Keeps `name` if it is nearer to `word` than all before it. A dotted key is also near to one that
 * ends in the same way, which finds a key that was put in the wrong section. */
void ice_nearest_offer(ice_nearest *nearest, const char *word, const char *name);

/* Adds to the message of a failure the first character of `text` that is not ASCII, which may be
 * invisible or look like another. Returns whether there is one. */
bool ice_error_name_character(const char *text, ice_error *err);

#endif
