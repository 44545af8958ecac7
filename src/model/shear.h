/* What is reported of vertical shear. All collective. */
#ifndef ICE_MODEL_SHEAR_H
#define ICE_MODEL_SHEAR_H

#include "state/state.h"

/* New arrays of the back end, with the velocity of each owned vertex at the surface and at the
 * base. Without shear both are the mean. A solve must have begun. */
void ice_shear_profile(const ice_state *state, ice_vec2 *at_level[2]);

/* If shear is off, and would carry most of the flow over much of the bed, says so, once. The fields
 * must be up to date. */
ice_status ice_shear_report_neglect(const ice_state *state, bool *has_reported, ice_error *err);

#endif
