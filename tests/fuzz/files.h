/* For the targets whose input is a file. */
#ifndef ICE_TESTS_FUZZ_FILES_H
#define ICE_TESTS_FUZZ_FILES_H

#include "fuzz.h"

/* Returns the path of a file that holds the data until the next call. Returns NULL for HDF5, whose
 * reader is not ours. */
const char *as_file(const uint8_t *data, size_t size);

/* Takes the data as the mesh file of a deck, as far as `icestream check` does. */
void load_as_mesh(const uint8_t *data, size_t size, const char *rest_of_deck);

#endif
