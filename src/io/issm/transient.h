/* What an ISSM model asks of a run in time. Its time step and its stabilization play no part.
 * Nothing is collective. */
#ifndef ICE_IO_ISSM_TRANSIENT_H
#define ICE_IO_ISSM_TRANSIENT_H

#include "io/common/reader.h"
#include "io/issm/import.h"

/* Refuses the settings that would change the answer, but for those that the deck overrides. */
ice_status ice_issm_check_transient(const ice_issm_file *file, const ice_forcing_request *request,
                                    ice_error *err);

/* The same for the settings that bear on series alone. */
ice_status ice_issm_check_series(const ice_issm_file *file, ice_error *err);

/* Adds to a list those that ice_issm_check_transient() refuses: by the key that would override
 * each, or else by its record. */
void ice_issm_list_unsupported(char **list, const ice_issm_file *file);

typedef struct {
  int count;
  ice_issm_import imports[ICE_FIELDS];
} ice_issm_forcing;

/* The fields that only a run in time reads. Whatever their records hold, it leaves out those that
 * one of ISSM's own models would work out, and those of a front that does not move. */
ice_issm_forcing ice_issm_forcing_of(const ice_issm_file *file);

/* The next two serve a steady solve too, so they pass over what is missing or unsupported. */
double ice_issm_start(const ice_issm_file *file); /* [s] */

/* Continues a deck that ends in the section grounding_line. */
void ice_issm_append_transient(char **deck, const ice_issm_file *file);

#endif
