/* The edges of a mesh, numbered by their lower vertex and then by their higher one. That numbering
 * is the same on any number of ranks. An edge is held by the rank that holds its lower vertex. */
#ifndef ICE_MESH_EDGES_H
#define ICE_MESH_EDGES_H

#include "mesh/mesh.h"

/* Triangles can carry marks, which are bits, over to their edges. */
typedef struct {
  uint8_t on_any, on_two; /* the marks of at least one of its triangles, and of at least two */
} ice_edge_marks;

typedef struct {
  ice_global total, first; /* this rank's edges are `count` from `first` on */
  ice_local count;
  ice_local *before;        /* for each vertex of the slab, this rank's edges from lower vertices */
  ice_local *low;           /* for each edge, within the slab */
  ice_global *high;         /* for each edge */
  ice_edge_marks *marks;    /* for each edge */
  ice_global (*of_side)[3]; /* for each triangle of the slab, the edge opposite each corner */
} ice_edges;

/* Collective. `face_marks` has an entry for each triangle of the slab. */
ice_edges ice_edges_create(const ice_mesh *mesh, const uint8_t *face_marks);
void ice_edges_free(ice_edges *edges);

/* The number of the edge between two vertices, or -1 if another rank holds it. It must exist. */
ice_global ice_edge_between(const ice_edges *edges, const ice_mesh *mesh, ice_global a,
                            ice_global b);

#endif
