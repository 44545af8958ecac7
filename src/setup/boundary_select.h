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

#endif
