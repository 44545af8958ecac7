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
  bool *ends;       /* a Bloom filter of the vertices of its edges */
} ice_edge_table;

ice_edge_table ice_edge_table_create(int64_t most_edges);
void ice_edge_table_free(ice_edge_table *table);

/* Adds marks, which are bits, to the edge between two vertices, given in either order. */
void ice_edge_table_mark(ice_edge_table *table, ice_global a, ice_global b, int64_t marks);

/* The entry of an edge; an empty one if it has no marks. */
ice_marked_edge *ice_edge_table_find(const ice_edge_table *table, ice_global a, ice_global b);

enum { ICE_ENDS_PER_ENTRY = 8 };

static inline bool *ice_edge_table_end(const ice_edge_table *table, ice_global vertex) {
  const uint64_t hash = (uint64_t)vertex * 0x9e3779b97f4a7c15U >> 24;
  return &table->ends[hash & (uint64_t)(ICE_ENDS_PER_ENTRY * table->capacity - 1)];
}

/* A quick test, which few of the vertices that are on none of its edges pass. */
static inline bool ice_edge_table_may_touch(const ice_edge_table *table, ice_global vertex) {
  return *ice_edge_table_end(table, vertex);
}

#endif
