/* Surveyed elevations hold rounding and firn, which would ground an ice shelf, or put a step in the
 * surface at its grounding line. So thickness and bed decide where the ice lies. All collective. */
#ifndef ICE_SETUP_FLOTATION_H
#define ICE_SETUP_FLOTATION_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Whether the ice at a vertex floats: by the ocean level set, or else the bed, or else its own
 * elevation. `fields` has the thickness, and the base or the surface. Not collective. */
bool ice_flotation_at(const ice_field *fields, const ice_physics *physics, ice_global v);

/* The base that the fields give: the surface less the thickness, if they have a surface. */
double ice_surveyed_base(const ice_field *fields, ice_global v);

/* Whether the base, the surface and the ocean level set among `fields` agree with flotation. */
bool ice_flotation_holds(const ice_mesh *mesh, const ice_field *fields, const ice_physics *physics);

/* Moves base and surface so that floating ice floats, and grounded ice beside it lies on the bed.
 * Refuses what is too far off for a survey, or could float as well as not. The mesh has an ocean
 * level set only if one was given. */
ice_status ice_flotation_settle(const ice_deck *deck, ice_mesh *mesh, ice_error *err);

#endif
