/* Where a raster has ice beside open sea, interpolation would turn the cliff between them into a
 * ramp, and spread the ice outward. */
#ifndef ICE_SETUP_CLIFFS_H
#define ICE_SETUP_CLIFFS_H

#include "setup/problem_data.h"

/* Collective. Once the mesh has its thickness, base and surface, takes them from the ice's cells
 * alone, and derives a level set that follows the outline of those. Leaves a mesh as it is if it
 * has a level set given, no open sea, or no vertex between the two kinds of cell. */
ice_status ice_cliffs_restore(ice_problem *problem, ice_error *err);

#endif
