/* The patches of the Jacobian, and their smoother: see algebra/patch.h. */
#ifndef ICE_LINALG_PATCHES_H
#define ICE_LINALG_PATCHES_H

#include "linalg/matrix.h"

/* Cuts the pattern of the Jacobian into patches. The caller provides the values of the crossings,
 * and `inverse`, before it weighs them. */
ice_patching ice_patches_create(ice_matrix *a, const ice_system *system);
void ice_patches_free(ice_patching *patching, const ice_system *system);

/* Takes in the values of the Jacobian. */
void ice_patches_weigh(const ice_patching *patching, const ice_system *system);

/* Collective. `job` needs its vectors and row sums, and x its ghosts. The change gets its ghosts,
 * and the residual is complete. */
void ice_patches_smooth(const ice_patching *patching, ice_system *system, ice_patch_smoothing job);

#endif
