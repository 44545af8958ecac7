/* The parts of the geometry that follow from the others, and from flotation. */
#ifndef ICE_SETUP_GEOMETRY_H
#define ICE_SETUP_GEOMETRY_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Covers elevations that are stored in single precision [m]. */
#define ICE_SURVEY_PRECISION 0.01

/* Thinner ice lies still: its velocity would hardly show in the residual, and be arbitrary. Only a
 * mesh whose span is under a kilometre, such as that of a laboratory's tank, has less [m]. */
static inline double ice_thinnest_flowing(double span) { return fmin(0.1, 1e-4 * span); }

/* A way to work one field out from two others, at a vertex. All values are in metres. */
typedef struct {
  ice_field_id result, inputs[2];
  double (*rule)(const ice_physics *physics, double first, double second, double sea_level);
} ice_derivation;

/* Bed, thickness, base, surface, sea level and the ocean level set, which flotation ties. */
static inline bool ice_field_is_geometry(ice_field_id id) {
  return id <= ICE_FIELD_SEA_LEVEL || id == ICE_FIELD_OCEAN_LEVELSET;
}

/* Whether the deck itself has a value for the field, other than auto. */
static inline bool ice_geometry_is_given(const ice_deck *deck, ice_field_id id) {
  const ice_source_kind kind = deck->fields[id].kind;
  return kind != ICE_SOURCE_NONE && kind != ICE_SOURCE_DERIVED;
}

/* Whether the run itself puts the ice afloat or on the bed, before its first solve. */
static inline bool ice_geometry_is_replaced(const ice_deck *deck, const ice_mesh *mesh) {
  return deck->time.evolves && deck->grounding_line_moves && mesh->fields[ICE_FIELD_BED].location;
}

/* Collective. Over the nodes that have ice; minus infinity if there are none. */
double ice_largest_on_ice(const ice_mesh *mesh, ice_field_id id);

/* The deck's physics, with the densities of the mesh file, or else the default ones. */
ice_physics ice_geometry_stored_physics(const ice_deck *deck);

/* Drops the fields that are marked as derived, but for one that its own expression reads. */
void ice_geometry_drop_derived(const ice_deck *deck, ice_mesh *mesh);

/* Collective. Does that if an edit of the mesh file has left one of them behind, and returns its
 * name; or else NULL. */
const char *ice_geometry_drop_outdated(const ice_deck *deck, ice_mesh *mesh);

/* Refuses a set of given fields from which the rest cannot be derived. */
ice_status ice_geometry_check_given(const bool given[ICE_FIELDS], const char *source,
                                    ice_error *err);

/* How to get a field that is not given, or NULL if it is not one that can be derived. */
const ice_derivation *ice_geometry_derivation(const bool given[ICE_FIELDS], ice_field_id id);

/* The mesh must have the inputs. */
void ice_geometry_derive(ice_mesh *mesh, const ice_physics *physics,
                         const ice_derivation *derivation);

#endif
