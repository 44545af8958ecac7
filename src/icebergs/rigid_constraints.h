/* What holds each body of ice: the drag of its bed, prescribed velocities, walls, and the vertices
 * at which it touches other bodies. */
#ifndef ICE_ICEBERGS_RIGID_CONSTRAINTS_H
#define ICE_ICEBERGS_RIGID_CONSTRAINTS_H

#include "icebergs/bodies.h"
#include "icebergs/linkage.h"

/* Collective. Every body of the mesh, as held or loose, with the same bits on any number of ranks.
 * A loose one has the centre and the diagonal of the rectangle around it. The caller frees them. */
ice_rigid_body *ice_rigid_constraints_settle(const ice_state *state, const ice_bodies *bodies);

/* Collective. The same as if no bed had any drag, and every hinge were a pin. A body that is not
 * held is unsettled, and has its frame and its restraints. */
ice_rigid_body *ice_rigid_constraints_without_drag(const ice_state *state,
                                                   const ice_bodies *bodies);

#endif
