/* The edges that only one triangle has, those around holes included. All collective. */
#ifndef ICE_MESH_OUTER_H
#define ICE_MESH_OUTER_H

#include "mesh/mesh.h"

typedef struct {
  ice_global low, high; /* its ends */
  ice_global opposite;  /* the third corner of its triangle */
} ice_outline_edge;

/* Gives every rank all of them, ordered by their ends. The caller frees them. */
ice_outline_edge *ice_mesh_outer_edges(const ice_mesh *mesh, int64_t *count);

/* Adds a boundary of all of them, ordered by their ends. */
void ice_mesh_add_outer_boundary(ice_mesh *mesh, const char *name);

#endif
