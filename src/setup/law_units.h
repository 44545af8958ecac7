/* Whether the fields of the flow law and the friction law go with their exponents. */
#ifndef ICE_SETUP_LAW_UNITS_H
#define ICE_SETUP_LAW_UNITS_H

#include "deck/deck.h"
#include "mesh/mesh.h"

static inline bool ice_field_is_exponent(ice_field_id id) {
  return id == ICE_FIELD_GLEN_EXPONENT || id == ICE_FIELD_FRICTION_EXPONENT ||
         id == ICE_FIELD_PRESSURE_EXPONENT;
}

/* Collective. Refuses a unit that belongs to other exponents, and a number without one that can
 * only follow another convention. The mesh must have all its fields. */
ice_status ice_law_units_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err);

/* Collective. Of any real ice, for the mesh's exponent [Pa s^(1/n)]. */
double ice_least_hardness(const ice_mesh *mesh);

/* Collective. A stored hardness or coefficient is in the unit of the law and exponents stored with
 * it. Refuses a deck that changes that unit and does not give the field again. The mesh has all its
 * fields, and as `originals` the exponents that the deck replaced, at the faces. */
ice_status ice_stored_laws_check(const ice_deck *deck, const ice_mesh *mesh, bool may_slide,
                                 ice_error *err);

#endif
