#ifndef ICE_EVOLVE_ADRIFT_H
#define ICE_EVOLVE_ADRIFT_H

#include "evolve/evolution.h"

/* Collective. Looks for loose ice on the host, and removes or refuses it as the deck says. Returns
 * whether the thickness has changed. */
bool ice_remove_adrift(ice_evolution *evolution, ice_error *err);

#endif
