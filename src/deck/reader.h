/* From YAML to entries. Each call adds one layer, and checks its keys but not yet their values. */
#ifndef ICE_DECK_READER_H
#define ICE_DECK_READER_H

#include "deck/entries.h"

/* A deck. Its paths are relative to the folder of `path`. */
ice_status ice_entries_read(ice_deck_entries *entries, const char *path, const char *bytes,
                            size_t length, ice_error *err);

/* The settings stored in a mesh file, with their paths as they were stored. Takes the keys that are
 * inherited, or with `takes_all` every key that is known. */
ice_status ice_entries_read_stored(ice_deck_entries *entries, const char *mesh_path,
                                   const char *yaml, bool takes_all, ice_error *err);

/* "KEY=VALUE" from the command line. */
ice_status ice_entries_read_assignment(ice_deck_entries *entries, const char *assignment,
                                       ice_error *err);

#endif
