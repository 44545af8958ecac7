/* Writing meshes, results and checkpoints, which share one layout. */
#ifndef ICE_IO_OUTPUT_H
#define ICE_IO_OUTPUT_H

#include "io/common/writer.h"

/* Collective. Writes ISSM's format if `path` ends in ".outbin", and otherwise HDF5. Whatever
 * happens, `path` is left either as it was or as the whole new file. */
ice_status ice_output_write(const ice_output *output, const char *path, ice_error *err);

/* Collective. Fills the items' values from a checkpoint, and the totals of the run so far: the
 * numbers of `record`. A file with another fingerprint or no restart state is refused. */
ice_status ice_restart_read(const ice_mesh *mesh, const char *path, const ice_restart *restart,
                            ice_run_record *record, ice_error *err);

/* Collective. Whether a file is a checkpoint that has this item. */
bool ice_restart_has(const ice_comm *comm, const char *path, const char *item);

#endif
