/* Where a mesh from a mask has land beyond its outline, the ice is held, and does not calve. Those
 * edges are a boundary with a condition like any other, so that files carry it. But it gives way to
 * the deck's conditions, also when it comes from such a file. The steps are collective, and are
 * taken in this order for any mesh. */
#ifndef ICE_SETUP_LAND_MARGIN_H
#define ICE_SETUP_LAND_MARGIN_H

#include "setup/boundary_select.h"
#include "setup/problem_data.h"

/* Before refinement, adds the boundary with all of the outline, so that a deck can name it. */
void ice_land_margin_prepare(ice_mesh *mesh);

/* Once the fields are there, leaves it the edges that have land beyond them. */
ice_status ice_land_margin_find(ice_problem *problem, ice_error *err);

/* Once all boundaries have their edges, takes from it those of other conditions. If the deck does
 * not name it, it then becomes the deck's first condition, or without edges is removed. */
ice_status ice_land_margin_settle(ice_problem *problem, ice_error *err);

#endif
