/* From the records of an ISSM model to our mesh and fields. All collective. */
#ifndef ICE_IO_ISSM_READ_H
#define ICE_IO_ISSM_READ_H

#include "io/common/reader.h"

ice_status ice_issm_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_issm_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err);
ice_status ice_issm_read_forcing(const char *path, const ice_forcing_request *request,
                                 ice_mesh *mesh, ice_error *err);
ice_status ice_issm_read_record(const char *path, int64_t record, ice_mesh *mesh, ice_field_id id,
                                ice_error *err);

/* The times of a field, if it has several. The caller agrees on a failure, and frees the series
 * even then. */
ice_status ice_issm_read_series(const ice_comm *comm, const char *path, ice_field_id id,
                                ice_series *series, ice_error *err);

#endif
