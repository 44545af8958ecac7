/* The edges of a mesh whose arrays are a builder's. On several ranks that must be the host. All
 * collective. */
#ifndef ICE_SETUP_EDGES_H
#define ICE_SETUP_EDGES_H

#include "partition/builder.h"

/* Takes over `count` items, sends them to the ranks of the nodes that are their keys, and groups
 * those that arrive by node. The caller frees the route, and releases the `groups` and `values`. */
ice_node_grouping ice_mesh_group_by_node(const ice_system *builder, const ice_mesh *mesh,
                                         ice_keyed *items, int64_t count, ice_route *route);
void ice_node_grouping_release(const ice_system *builder, const ice_node_grouping *grouping);

/* `face_marks` has an entry for each triangle of the slab. */
ice_edges ice_edges_create(const ice_system *builder, const ice_mesh *mesh,
                           const uint8_t *face_marks);
void ice_edges_release(const ice_system *builder, const ice_edges *edges);

/* The number of each edge of a boundary, on the host. The caller frees them. */
ice_global *ice_edges_of_boundary(const ice_system *builder, const ice_mesh *mesh,
                                  const ice_edges *edges, const ice_boundary *boundary);

#endif
