/* Boundaries that an expression chooses among the outer edges of the mesh. All collective. */
#ifndef ICE_SETUP_BOUNDARY_SELECT_H
#define ICE_SETUP_BOUNDARY_SELECT_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Before refinement, while that is cheap, finds the edges to choose from, and any seams. */
void ice_boundary_select_prepare(const ice_deck *deck, ice_mesh *mesh);

/* Once the fields are there, makes those boundaries like any others of the mesh. Where one of them
 * shares an edge with another that has a condition, the later of the two keeps it. A seam that
 * no boundary makes a rift is refused, and so is an overlap. */
ice_status ice_boundary_select_choose(const ice_deck *deck, ice_mesh *mesh, ice_error *err);

/* The boundary of a mesh from a mask that has land beyond it; see setup/land_margin.h. */
#define ICE_LAND_MARGIN "land_margin"

/* Whether a condition is that of a mesh file's land margin, which will give way. A deck's fixed.vx
 * or fixed.vy has taken in the stored values by then. Not collective. */
static inline bool ice_land_margin_gives_way(const ice_deck *deck, const ice_condition *condition) {
  return condition->inherited && strcmp(condition->name, ICE_LAND_MARGIN) == 0 &&
         !deck->fields[ICE_FIELD_FIXED_VX].kind && !deck->fields[ICE_FIELD_FIXED_VY].kind;
}

#endif
