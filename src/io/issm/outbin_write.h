/* Writing an .outbin. That of a run in time has an opening, and then steps, all of one size. */
#ifndef ICE_IO_ISSM_OUTBIN_WRITE_H
#define ICE_IO_ISSM_OUTBIN_WRITE_H

#include "io/common/atomic_file.h"
#include "io/common/writer.h"
#include "io/issm/outbin.h"

/* Refuses what an .outbin cannot hold. */
ice_status ice_outbin_check(const ice_output *output, const char *path, ice_error *err);

/* Collective. Fills the temporary file with one solve, and leaves it to the caller to finish it. */
ice_status ice_outbin_write(const ice_output *output, const ice_atomic_file *atomic,
                            ice_error *err);

/* The bytes of a file with `count` steps. */
int64_t ice_outbin_size_with(const ice_steps *steps, const ice_output *output, int64_t count);

/* Collective, but they leave it to the caller to agree on a failure. */
void ice_outbin_write_opening(const ice_steps *steps, const ice_output *output,
                              const ice_atomic_file *atomic, ice_error *err);
void ice_outbin_write_step(const ice_steps *steps, const ice_output *output,
                           const ice_atomic_file *atomic, int64_t n_before, ice_error *err);

/* Whether the file starts as one of this problem would. */
bool ice_outbin_has_opening(ice_mapping file, const ice_steps *steps);

#endif
