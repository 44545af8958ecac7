/* What a dotted path in a deck leads to. */
#ifndef ICE_DECK_PATHS_H
#define ICE_DECK_PATHS_H

#include "deck/entries.h"

/* Fills in the key, part and name of `entry`, if the path is a key or a field's option. The caller
 * frees the name. */
bool ice_path_to_entry(const char *path, ice_entry *entry);

/* Whether the table has keys under a path. A boundary of the user's is not in the table. */
bool ice_path_is_section(const char *path);

/* Whether the path goes on past "boundaries", and so names one. */
bool ice_path_names_boundary(const char *path);

typedef enum { ICE_HOLDS_TEXT, ICE_HOLDS_NUMBER, ICE_HOLDS_OTHER } ice_holding;

/* Whether a path takes free text or a file's name; or one number, perhaps among other things. */
ice_holding ice_path_holds(const char *path);
ice_holding ice_entry_holds(const ice_entry *entry);

/* Fails with the nearest path that exists. The caller adds the place to the message. */
ice_status ice_path_refuse(const char *path, ice_error *err);

#endif
