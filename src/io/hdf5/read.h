/* Meshes in HDF5: those that we wrote, and users' own. All collective. */
#ifndef ICE_IO_HDF5_READ_H
#define ICE_IO_HDF5_READ_H

#include "io/common/reader.h"

ice_status ice_hdf5_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_hdf5_read_mesh(const ice_comm *comm, const char *path, ice_unit_basis basis,
                              ice_mesh *mesh, ice_error *err);
ice_status ice_hdf5_read_field(ice_variable_source source, ice_unit_basis basis, ice_mesh *mesh,
                               ice_field_id id, ice_error *err);

/* Reads a result's mesh, with as much of the state as it has of that step. Free the
 * mesh even after a failure. */
ice_status ice_hdf5_read_state(const ice_comm *comm, const char *path, int64_t step, ice_mesh *mesh,
                               ice_error *err);

#endif
