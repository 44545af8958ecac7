/* A hash table of marks on a few edges, such as those of the named boundaries. */
#ifndef ICE_MESH_EDGE_TABLE_H
#define ICE_MESH_EDGE_TABLE_H

#include "base/types.h"

typedef struct {
  ice_global low, high;
  int64_t marks; /* 0 in an empty entry */
} ice_marked_edge;

typedef struct {
  ice_marked_edge *entries;
  int64_t capacity; /* a power of two */
} ice_edge_table;

ice_edge_table ice_edge_table_create(int64_t most_edges);
void ice_edge_table_free(ice_edge_table *table);

/* Adds marks, which are bits, to the edge between two vertices, given in either order. */
void ice_edge_table_mark(ice_edge_table *table, ice_global a, ice_global b, int64_t marks);

/* The entry of an edge; an empty one if it has no marks. */
ice_marked_edge *ice_edge_table_find(const ice_edge_table *table, ice_global a, ice_global b);

#endif
