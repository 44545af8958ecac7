/* The edges that only one triangle has, those around holes included. All collective. */
#ifndef ICE_MESH_OUTER_H
#define ICE_MESH_OUTER_H

#include "mesh/mesh.h"

typedef struct {
  ice_global low, high; /* its ends */
  ice_global opposite;  /* the third corner of its triangle */
} ice_outer_edge;

/* Gives every rank all of them, ordered by their ends. The caller frees them. */
ice_outer_edge *ice_mesh_outer_edges(const ice_mesh *mesh, int64_t *count);

/* An outer edge in the plane, from its low end to its high one [m]. */
typedef struct {
  ice_vec2 start, end, along, opposite;
  double length;
  double height; /* of its triangle; negative if that lies to its right */
} ice_segment;

/* The caller frees them. */
ice_segment *ice_mesh_segments(const ice_mesh *mesh, const ice_outer_edge *edges, int64_t count);

/* Not collective. */
static inline ice_vec2 ice_segment_point(const ice_segment *s, double share) {
  return (ice_vec2){s->start.x + share * s->along.x, s->start.y + share * s->along.y};
}

/* Adds a boundary of all of them, ordered by their ends. */
void ice_mesh_add_outer_boundary(ice_mesh *mesh, const char *name);

#endif
