/* What becomes of the geometry in a mesh file when a deck changes a part of it. */
#ifndef ICE_SETUP_STORED_GEOMETRY_H
#define ICE_SETUP_STORED_GEOMETRY_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Collective. Drops the stored fields that depend on what the deck changes, so that they are
 * derived again. The mesh has the deck's bed, thickness, base, surface and sea level, and as
 * `originals` those that they replaced, all at the nodes.
 *
 * Sets `is_settled` if the geometry needs no check against flotation: that of an untouched ISSM
 * model or result is used as it is. */
ice_status ice_geometry_follow(const ice_deck *deck, ice_mesh *mesh, bool *is_settled,
                               ice_error *err);

/* Collective. Warns if a stored geometry that is about to be rebuilt would move by that alone. */
void ice_geometry_report_misfit(const ice_deck *deck, ice_mesh *mesh);

/* Collective. Whether the deck's ocean level set grounds other vertices than the original. */
bool ice_geometry_moves_grounding_line(const ice_deck *deck, const ice_mesh *mesh);

#endif
