/* The reader of each mesh format, behind input.h. All are collective, and expect a header or mesh
 * that is zeroed; after a failure the caller frees whatever they have put there. */
#ifndef ICE_IO_READER_H
#define ICE_IO_READER_H

#include "io/input.h"

ice_status ice_issm_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_issm_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err);
ice_status ice_issm_read_forcing(const char *path, const ice_forcing_request *request,
                                 ice_mesh *mesh, ice_error *err);
ice_status ice_issm_read_record(const char *path, int64_t record, ice_mesh *mesh, ice_field_id id,
                                ice_error *err);
ice_status ice_issm_read_series(const ice_comm *comm, const char *path, ice_field_id id,
                                ice_series *series, ice_error *err);

ice_status ice_gmsh_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_gmsh_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err);

ice_status ice_hdf5_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_hdf5_read_mesh(const ice_comm *comm, const char *path, ice_unit_basis basis,
                              ice_mesh *mesh, ice_error *err);
ice_status ice_hdf5_read_field(ice_variable_source source, ice_unit_basis basis, ice_mesh *mesh,
                               ice_field_id id, ice_error *err);
ice_status ice_hdf5_read_series(ice_variable_source source, double year, ice_field_id id,
                                ice_series *series, ice_error *err); /* not collective */

/* Not collective. Refuses a mesh that is empty, or too large for the ranks' local indices. */
ice_status ice_mesh_check_counts(const ice_comm *comm, const char *path, ice_global n_nodes,
                                 ice_global n_faces, ice_error *err);

/* Not collective. Refuses a file that names too many boundaries. */
ice_status ice_mesh_check_boundary_count(const char *path, int64_t count, ice_error *err);

#endif
