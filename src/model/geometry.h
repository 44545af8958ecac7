/* The parts of the geometry that follow from the others, and from flotation. */
#ifndef ICE_MODEL_GEOMETRY_H
#define ICE_MODEL_GEOMETRY_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Covers elevations that are stored in single precision [m]. */
#define ICE_SURVEY_PRECISION 0.01

/* A way to work one field out from two others, at a vertex. All values are in metres. */
typedef struct {
  ice_field_id result, inputs[2];
  double (*rule)(const ice_physics *physics, double first, double second, double sea_level);
} ice_derivation;

/* Collective. The name of a stored field that is marked as derived, but does not follow from the
 * other stored ones. NULL if there is none, or if the deck changes the geometry anyway. */
const char *ice_geometry_find_edit(const ice_deck *deck, const ice_mesh *mesh);

/* Drops the fields that an earlier run derived, if this deck or an edit of the file changes what
 * they followed from. One that the deck's own expression for it reads is kept. */
void ice_geometry_drop_stale(const ice_deck *deck, ice_mesh *mesh, bool is_edited);

/* Refuses a set of given fields from which the rest cannot be derived. */
ice_status ice_geometry_check_given(const bool given[ICE_FIELDS], const char *source,
                                    ice_error *err);

/* How to get a field that is not given, or NULL if it is not one that can be derived. */
const ice_derivation *ice_geometry_derivation(const bool given[ICE_FIELDS], ice_field_id id);

/* The mesh must have the inputs. */
void ice_geometry_derive(ice_mesh *mesh, const ice_physics *physics,
                         const ice_derivation *derivation);

#endif
