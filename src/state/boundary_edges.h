/* What the edges that meet at a vertex do to it: fronts push it, and walls guide it. */
#ifndef ICE_STATE_BOUNDARY_EDGES_H
#define ICE_STATE_BOUNDARY_EDGES_H

#include "deck/deck.h"
#include "domain/domain.h"
#include "mesh/edge_table.h"
#include "physics/glacier.h"

typedef struct {
  const ice_domain *domain;
  const ice_glacier *glacier; /* over the domain */
  ice_edge_table conditions;  /* from ice_conditions_by_edge() */
  bool has_conditions;
  ice_front_rule front;
} ice_boundary_rules;

/* Free its `conditions` after use. */
ice_boundary_rules ice_boundary_rules_create(const ice_deck *deck, const ice_domain *domain,
                                             const ice_glacier *glacier);

/* Whether a side of a triangle with ice is a front. */
bool ice_edge_is_front(const ice_boundary_rules *rules, ice_local owned, ice_local other);

/* Whether ice can leave the triangles that are marked `in_extent` across one of their sides. */
bool ice_edge_is_open(const ice_boundary_rules *rules, const bool *in_extent, ice_local owned,
                      ice_local other);

typedef struct {
  enum { ICE_NO_WALL, ICE_ALONG_WALL, ICE_IN_CORNER } kind;
  ice_vec2 along; /* a unit vector */
} ice_wall;

/* The free-slip wall at an owned vertex. */
ice_wall ice_wall_at(const ice_boundary_rules *rules, ice_local vertex);

#endif
