/* A result that is begun before its solve. A thread of its own writes the mesh and the fields that
 * will not change, into the temporary file, while a GPU works. For one rank alone. */
#ifndef ICE_IO_HDF5_DRAFT_H
#define ICE_IO_HDF5_DRAFT_H

#include "io/common/writer.h"

typedef struct ice_draft ice_draft;

/* The output is as it will be, but for the totals, the history, and the arrays that are NULL. Those
 * that it has, and `path`, must outlive the draft. Returns NULL after any failure. */
ice_draft *ice_draft_begin(const ice_output *output, const char *path);

/* Takes the draft over, adds the rest, and puts the file in place. Returns false if it cannot, and
 * has then changed nothing: writing the result afresh will tell why. Accepts NULL. */
bool ice_draft_finish(ice_draft *draft, const ice_output *output);

void ice_draft_abandon(ice_draft *draft); /* accepts NULL */

#endif
