/* A stored hardness or coefficient is in the unit of the law and exponents stored with it. */
#ifndef ICE_SETUP_STORED_LAWS_H
#define ICE_SETUP_STORED_LAWS_H

#include "deck/deck.h"
#include "mesh/mesh.h"

static inline bool ice_field_is_exponent(ice_field_id id) {
  return id == ICE_FIELD_GLEN_EXPONENT || id == ICE_FIELD_FRICTION_EXPONENT ||
         id == ICE_FIELD_PRESSURE_EXPONENT;
}

/* The exponent in the unit of the hardness, or of a friction law's constant. */
static inline ice_field_id ice_constant_exponent(ice_field_id id) {
  return id == ICE_FIELD_GLEN_HARDNESS ? ICE_FIELD_GLEN_EXPONENT : ICE_FIELD_FRICTION_EXPONENT;
}

/* Collective. Refuses a deck that changes such a unit and does not give the field again. The mesh
 * has all its fields, and as `originals` the exponents that the deck replaced, at the faces. */
ice_status ice_stored_laws_check(const ice_deck *deck, const ice_mesh *mesh, bool may_slide,
                                 ice_error *err);

#endif
