/* Gmsh meshes. Both collective. */
#ifndef ICE_IO_GMSH_READ_H
#define ICE_IO_GMSH_READ_H

#include "io/common/reader.h"

ice_status ice_gmsh_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);
ice_status ice_gmsh_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err);

#endif
