/* The writer of each format, behind output.h. */
#ifndef ICE_IO_WRITER_H
#define ICE_IO_WRITER_H

#include "io/draft.h"
#include "io/layout.h"

/* Collective. They fill the draft, and leave it to the caller to finish it. */
ice_status ice_hdf5_write(const ice_output *output, const ice_draft *draft, ice_error *err);
ice_status ice_outbin_write(const ice_output *output, const ice_draft *draft, ice_error *err);

/* For one rank. Writes all of an HDF5 file but the values of its arrays, and makes room for those.
 */
ice_status ice_hdf5_define(const ice_layout *layout, const ice_draft *draft, ice_error *err);

#endif
