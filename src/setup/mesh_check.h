#ifndef ICE_SETUP_MESH_CHECK_H
#define ICE_SETUP_MESH_CHECK_H

#include "partition/builder.h"

/* Collective. Coordinates are finite, triangles have area, the edges of boundaries are sides of
 * them, and unless we have made the mesh ourselves, none is listed twice. Reports the first fault
 * in the order of the input. `source` says where the mesh came from. On several ranks, the builder
 * must be the host. */
ice_status ice_mesh_check(const ice_system *builder, const ice_mesh *mesh, const char *source,
                          bool is_ours, ice_error *err);

#endif
