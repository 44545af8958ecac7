/* Bodies of ice: triangles that are joined by their sides, and so can only move rigidly as one. */
#ifndef ICE_ICEBERGS_BODIES_H
#define ICE_ICEBERGS_BODIES_H

#include "state/state.h"

/* Bodies are numbered by their first triangle in the mesh, and so alike on any number of ranks. */
typedef struct {
  ice_local count;    /* in the whole mesh */
  ice_local *of_face; /* for each face of the domain */
  uint8_t *kinds;     /* of those faces: ICE_NOT_SOLID, ICE_SOLID or ICE_SOLID_WITH_DRAG */
} ice_bodies;

/* Collective. A triangle belongs to a body if it has ice, and some thickness to pass stress on. */
ice_bodies ice_bodies_find(ice_state *state);
void ice_bodies_free(ice_bodies *bodies);

#endif
