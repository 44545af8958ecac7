/* An ISSM model's moving front and its calving. These do nothing for a front that does not move.
 * None is collective. */
#ifndef ICE_IO_ISSM_FRONTS_H
#define ICE_IO_ISSM_FRONTS_H

#include "io/common/reader.h"
#include "io/issm/import.h"

/* Refuses what we cannot reproduce, unless the deck overrides it. */
ice_status ice_issm_check_front(const ice_issm_file *file, const ice_forcing_request *request,
                                ice_error *err);

/* Adds to a list the key that would override each of those. */
void ice_issm_list_unsupported_front(char **list, const ice_issm_file *file);

/* Lists the fields that the front reads, and returns how many they are. */
int ice_issm_front_imports(const ice_issm_file *file, ice_issm_import *imports);

/* Adds the sections front and calving to a deck. */
void ice_issm_append_front(char **deck, const ice_issm_file *file);

#endif
