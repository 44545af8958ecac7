/* Whether the fields of the flow law and the friction law go with their exponents. */
#ifndef ICE_SETUP_LAW_UNITS_H
#define ICE_SETUP_LAW_UNITS_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Collective. Refuses a unit that belongs to other exponents, and a number without one that can
 * only follow another convention. The mesh must have all its fields. */
ice_status ice_law_units_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err);

#endif
