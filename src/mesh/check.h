/* A collective check of what a user has supplied. `source` says where it came from. It reports the
 * first fault in the order of the input. */
#ifndef ICE_MESH_CHECK_H
#define ICE_MESH_CHECK_H

#include "mesh/mesh.h"

/* The values of a field obey its rule, once those that are negative by mere rounding are 0.
 * `year` [s] is for showing them in deck units. */
ice_status ice_mesh_check_field(ice_mesh *mesh, ice_field_id id, const char *source, double year,
                                ice_error *err);

#endif
