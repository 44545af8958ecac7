/* The loops that group the sides of triangles by their vertices, and merge them into edges. */
#ifndef ICE_MESH_SIDES_H
#define ICE_MESH_SIDES_H

#include "base/sort.h"

/* Items whose keys are vertices of this rank's slab. */
typedef struct {
  const ice_keyed *items;
  ice_global first; /* of the slab */
  ice_local *node;  /* of each item, within the slab */
  ice_groups groups;
  int64_t *values; /* of each member of the groups */
} ice_node_grouping;

ICE_POINTWISE void ice_find_node_of_item(const ice_node_grouping *job, ice_local i) {
  job->node[i] = (ice_local)(job->items[i].key - job->first);
}

/* In a loop of its own, many of these scattered reads are under way at once. */
ICE_POINTWISE void ice_gather_member(const ice_node_grouping *job, ice_local k) {
  job->values[k] = job->items[job->groups.member[k]].value;
}

/* Triangles can carry marks, which are bits, over to their edges. */
typedef struct {
  uint8_t on_any, on_two; /* the marks of at least one of its triangles, and of at least two */
} ice_edge_marks;

/* The edges of a mesh, numbered by their lower vertex and then by their higher one. That numbering
 * is the same on any number of ranks. An edge is held by the rank that holds its lower vertex. */
typedef struct {
  ice_global total, first; /* this rank's edges are `count` from `first` on */
  ice_local count;
  ice_local *before;     /* for each vertex of the slab, this rank's edges from lower vertices */
  ice_local *low;        /* for each edge, within the slab */
  ice_global *high;      /* for each edge */
  ice_edge_marks *marks; /* for each edge */
  ice_global *of_side;   /* for each corner of the slab's triangles, the edge opposite it */
} ice_edges;

enum { ICE_MARK_BITS = 8 };

typedef struct {
  const ice_global *triangles;
  const uint8_t *face_marks;
  ice_keyed *listed;  /* each side's lower vertex as the key, and the higher one with the marks */
  ice_groups groups;  /* of those that have arrived, by vertex */
  int64_t *sides;     /* the value of each member */
  ice_global *higher; /* each group's higher vertices, without repeats */
  ice_edges edges;
} ice_side_merge;

ICE_POINTWISE void ice_list_sides(const ice_side_merge *job, ice_local f) {
  const ice_global *corner = job->triangles + 3 * (int64_t)f;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_global a = corner[(i + 1) % 3], b = corner[(i + 2) % 3];
    const ice_keyed side = {(uint64_t)ice_min(a, b),
                            ice_max(a, b) << ICE_MARK_BITS | job->face_marks[f]};
    job->listed[3 * (int64_t)f + i] = side;
  }
}

ICE_POINTWISE void ice_count_edges(const ice_side_merge *job, ice_local v) {
  const ice_local start = job->groups.start[v], end = job->groups.start[v + 1];
  for (ice_local k = start; k < end; k++) job->higher[k] = job->sides[k] >> ICE_MARK_BITS;
  job->edges.before[v] = (ice_local)ice_sort_few_unique(job->higher + start, end - start);
}

/* Until they have been sent back, `of_side` has an entry for each side that has arrived. */
ICE_POINTWISE void ice_merge_sides(const ice_side_merge *job, ice_local v) {
  const ice_edges *edges = &job->edges;
  const ice_local start = job->groups.start[v], end = job->groups.start[v + 1];
  const ice_local before = edges->before[v], count = edges->before[v + 1] - before;
  for (ice_local k = start; k < end; k++) {
    const int64_t side = job->sides[k], high = side >> ICE_MARK_BITS;
    const int64_t e = before + ice_sorted_place(job->higher + start, count, high);
    edges->low[e] = v;
    edges->high[e] = high;
    edges->marks[e].on_two |= edges->marks[e].on_any & (uint8_t)side;
    edges->marks[e].on_any |= (uint8_t)side;
    edges->of_side[job->groups.member[k]] = edges->first + e;
  }
}

typedef struct {
  ice_edges edges;
  ice_global first_node, n_nodes; /* of the slab */
  const ice_global *ends;         /* two for each edge that is sought, which must exist */
  ice_global *found;              /* its number, or -1 if another rank holds it */
} ice_edge_search;

ICE_POINTWISE void ice_find_edge(const ice_edge_search *job, ice_local i) {
  const ice_global *end = job->ends + 2 * (int64_t)i;
  const ice_global low = ice_min(end[0], end[1]) - job->first_node;
  job->found[i] = -1;
  if (low < 0 || low >= job->n_nodes) return;
  const ice_local *before = job->edges.before + low;
  job->found[i] =
      job->edges.first + before[0] +
      ice_sorted_place(job->edges.high + before[0], before[1] - before[0], ice_max(end[0], end[1]));
}

#endif
