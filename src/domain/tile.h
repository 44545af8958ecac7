/* The layout of a tile, which host and GPU both read. docs/tiles.md has the picture.
 *
 * A tile owns a run of vertices. It lists every triangle that touches them, and as its halo, the
 * other corners of those triangles. Within a tile, the owned vertices are numbered first. */
#ifndef ICE_DOMAIN_TILE_H
#define ICE_DOMAIN_TILE_H

#include "base/types.h"

enum {
  ICE_TILE_MOST = 0xffff, /* a tile has fewer vertices, and fewer slots, than this */
  ICE_NO_SLOT = 0xffff,
  ICE_SLOT_STRIDE = 16,  /* between the slots of one vertex, so that neighbours' lie side by side */
  ICE_ELEMENT_ALIGN = 8, /* tiles start on whole memory sectors and vector registers */
};

typedef struct __attribute__((aligned(16))) {
  ice_local first_node, first_halo, first_element; /* in the domain, `halo` and `corners` */
  int32_t n_owned, n_halo, n_elements, n_slots;
  uint32_t content; /* for a back end to note what it finds there */
} ice_tile;

/* A corner of a triangle: its vertex within the tile, and the slot in which it leaves its force
 * for that vertex to gather. A halo vertex gathers nothing, so its corners have no slot. */
typedef struct __attribute__((aligned(4))) {
  uint16_t vertex, slot;
} ice_tile_corner;

/* The slots of an owned vertex. */
typedef struct __attribute__((aligned(4))) {
  uint16_t first, count;
} ice_slot_run;

/* The most that any one tile has. */
typedef struct {
  int64_t nodes, elements, slots;
} ice_tile_extent;

typedef struct {
  int size;                    /* owned vertices in every tile but the last of the mesh */
  ice_local n_tiles, n_border; /* tiles that read ghosts come first */
  ice_local n_halo, n_elements;
  ice_tile_extent largest; /* over all ranks */
  ice_tile *tiles;
  ice_local *halo;             /* vertices of the domain */
  ice_tile_corner *corners[3]; /* for each element, in the order that its face has them */
  /* For each element, its face f of the domain. Several tiles may list a face; in all but the one
   * that owns its first corner, and reports it, the entry is ~f. */
  ice_local *face;
  ice_slot_run *slots; /* for each owned vertex of the domain; NULL if the plan has no slots */
} ice_tile_plan;

/* The vertex of the domain that a tile knows as `vertex`. */
ICE_POINTWISE ice_local ice_tile_node(const ice_tile_plan *plan, const ice_tile *tile, int vertex) {
  return vertex < tile->n_owned ? tile->first_node + vertex
                                : plan->halo[tile->first_halo + vertex - tile->n_owned];
}

/* The face of the domain that element `e` is. */
ICE_POINTWISE ice_local ice_tile_face(const ice_tile_plan *plan, ice_local e) {
  return plan->face[e] < 0 ? ~plan->face[e] : plan->face[e];
}

#endif
