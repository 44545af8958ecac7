/* The loops that plan tiles. The first two take a vertex at a time, and the last two a tile. */
#ifndef ICE_DOMAIN_TILING_H
#define ICE_DOMAIN_TILING_H

#include "domain/banks.h"
#include "domain/stencil.h"

/* A tile lists its triangles, and then its halo, in the order in which its vertices come upon
 * them. Until it is filled, its lists lie in the scratch arrays here. */
typedef struct {
  ice_stencil stencil;
  ice_local n_owned;
  ice_tile_plan plan;
  /* For each vertex, and one more: how many triangles the vertices before it list, and how many
   * corners of those lie outside their tiles. */
  ice_local *listed_before, *outside_before;
  ice_tile_triangle *listed;
  uint16_t *next;  /* for each of those; see ice_bank_lists */
  ice_local *halo; /* with room for each outside corner */
  int32_t *seen;   /* twice as long: each tile's hash table of places in its halo, plus one */
} ice_tiling;

/* The vertices that the tile of a vertex owns. */
ICE_POINTWISE ice_tile ice_tile_around(const ice_tiling *job, ice_local v) {
  const ice_local first = v - v % job->plan.size;
  const ice_tile tile = {first, 0, 0, (int32_t)ice_min(job->plan.size, job->n_owned - first),
                         0,     0, 0, 0};
  return tile;
}

ICE_POINTWISE bool ice_tile_owns(const ice_tile *tile, ice_local node) {
  return (unsigned)(node - tile->first_node) < (unsigned)tile->n_owned;
}

/* A triangle is listed at the first of its corners that the tile owns. */
ICE_POINTWISE bool ice_vertex_lists(const ice_tile *tile, ice_local v, const ice_local node[3]) {
  bool is_listed_earlier = false;
  for (int i = 0; i < 3; i++)
    is_listed_earlier |= (unsigned)(node[i] - tile->first_node) < (unsigned)(v - tile->first_node);
  return !is_listed_earlier;
}

ICE_POINTWISE void ice_count_listed(const ice_tiling *job, ice_local v) {
  const ice_groups corners = job->stencil.corners;
  const ice_tile tile = ice_tile_around(job, v);
  int n_listed = 0, n_outside = 0;
  for (ice_local k = corners.start[v]; k < corners.start[v + 1]; k++) {
    const ice_local *node = job->stencil.triangles + corners.member[k] - corners.member[k] % 3;
    const bool lists = ice_vertex_lists(&tile, v, node);
    n_listed += lists;
    for (int i = 0; i < 3; i++) n_outside += lists & !ice_tile_owns(&tile, node[i]);
  }
  job->listed_before[v] = n_listed;
  job->outside_before[v] = n_outside;
}

/* So far with the vertices of the domain. A branch would often be mispredicted here, so each
 * triangle is written down, and kept by counting it. */
ICE_POINTWISE void ice_list_at_vertex(const ice_tiling *job, ice_local v) {
  const ice_tile tile = ice_tile_around(job, v);
  const ice_local *corner = job->stencil.corners.member + job->stencil.corners.start[v];
  for (ice_local at = job->listed_before[v], end = job->listed_before[v + 1]; at < end; corner++) {
    const ice_local face = *corner / 3, *node = job->stencil.triangles + 3 * (int64_t)face;
    const ice_tile_triangle triangle = {ice_tile_owns(&tile, node[0]) ? face : ~face,
                                        {node[0], node[1], node[2]}};
    job->listed[at] = triangle;
    at += ice_vertex_lists(&tile, v, node);
  }
}

/* Adds a vertex to the tile's halo, if it is new there. */
ICE_POINTWISE int ice_vertex_within_tile(const ice_tiling *job, ice_tile *tile, uint32_t n_outside,
                                         ice_local node) {
  if (ice_tile_owns(tile, node)) return node - tile->first_node;
  ice_local *halo = job->halo + tile->first_halo;
  int32_t *seen = job->seen + 2 * (int64_t)tile->first_halo;
  uint32_t at = (uint32_t)((uint64_t)((uint32_t)node * 0x9e3779b1U) * n_outside >> 31);
  while (seen[at] && halo[seen[at] - 1] != node) at = at + 1 < 2 * n_outside ? at + 1 : 0;
  if (!seen[at]) {
    halo[tile->n_halo] = node;
    seen[at] = ++tile->n_halo;
  }
  return tile->n_owned + seen[at] - 1;
}

/* Vertices get their slots in groups, each as deep as its busiest vertex needs. Returns how many
 * slots that makes, and unless `runs` is NULL, sets where each vertex's begin. */
ICE_POINTWISE int ice_lay_out_slots(const ice_tiling *job, const ice_tile *tile,
                                    ice_slot_run *runs) {
  const ice_local *start = job->stencil.corners.start + tile->first_node;
  int n_slots = 0;
  for (int group = 0; group < tile->n_owned; group += ICE_SLOT_STRIDE) {
    int64_t depth = 0;
    for (int v = group; v < ice_min(group + ICE_SLOT_STRIDE, tile->n_owned); v++) {
      depth = ice_max(depth, start[v + 1] - start[v]);
      if (runs) runs[v].first = (uint16_t)(n_slots + v - group);
    }
    n_slots += ICE_SLOT_STRIDE * (int)depth;
  }
  return n_slots;
}

/* Finds the halo and the counts of tile `t` along the curve. Its `content` says whether it reads
 * ghosts. */
ICE_POINTWISE void ice_measure_tile(const ice_tiling *job, ice_local t) {
  ice_tile tile = ice_tile_around(job, t * job->plan.size);
  const ice_local end = tile.first_node + tile.n_owned;
  tile.first_halo = job->outside_before[tile.first_node];
  tile.n_elements = job->listed_before[end] - job->listed_before[tile.first_node];
  tile.n_slots = ice_lay_out_slots(job, &tile, NULL);
  const uint32_t n_outside = job->outside_before[end] - tile.first_halo;
  for (uint32_t at = 0; at < 2 * n_outside; at++) job->seen[2 * (int64_t)tile.first_halo + at] = 0;
  ice_tile_triangle *listed = job->listed + job->listed_before[tile.first_node];
  for (int e = 0; e < tile.n_elements; e++) {
    ice_tile_triangle triangle = listed[e];
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      tile.content |= triangle.vertex[i] >= job->n_owned;
      triangle.vertex[i] = ice_vertex_within_tile(job, &tile, n_outside, triangle.vertex[i]);
    }
    listed[e] = triangle;
  }
  job->plan.tiles[t] = tile;
}

ICE_POINTWISE void ice_fill_tile(const ice_tiling *job, ice_local t) {
  const ice_tile_plan *plan = &job->plan;
  const ice_tile tile = plan->tiles[t];
  const ice_local *halo = job->halo + job->outside_before[tile.first_node];
  for (int h = 0; h < tile.n_halo; h++) plan->halo[tile.first_halo + h] = halo[h];

  const ice_local first_listed = job->listed_before[tile.first_node];
  ice_slot_run *runs = plan->slots ? plan->slots + tile.first_node : NULL;
  ice_bank_lists banks;
  banks.triangles = job->listed + first_listed;
  banks.next = runs ? job->next + first_listed : NULL;
  if (runs) {
    ice_lay_out_slots(job, &tile, runs);
    ice_bank_lists_make(&banks, tile.n_elements);
  }
  for (int e = 0; e < tile.n_elements; e++) {
    const ice_tile_triangle triangle = runs ? ice_bank_lists_take(&banks, e) : banks.triangles[e];
    plan->face[tile.first_element + e] = triangle.face;
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      const int v = triangle.vertex[i];
      ice_tile_corner corner = {(uint16_t)v, ICE_NO_SLOT};
      if (runs && v < tile.n_owned)
        corner.slot = (uint16_t)(runs[v].first + ICE_SLOT_STRIDE * runs[v].count++);
      plan->corners[i][tile.first_element + e] = corner;
    }
  }
}

#endif
