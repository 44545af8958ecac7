#ifndef ICE_IO_ISSM_OUTBIN_WRITE_H
#define ICE_IO_ISSM_OUTBIN_WRITE_H

#include "io/common/atomic_file.h"
#include "io/common/writer.h"

/* Refuses what an .outbin cannot hold. */
ice_status ice_outbin_check(const ice_output *output, const char *path, ice_error *err);

/* Collective. Fills the temporary file with one solve, and leaves it to the caller to finish it. */
ice_status ice_outbin_write(const ice_output *output, const ice_atomic_file *atomic,
                            ice_error *err);

extern const ice_steps_format ice_outbin_steps_format;

#endif
