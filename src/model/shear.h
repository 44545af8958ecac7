/* What a model tells of vertical shear. All collective. */
#ifndef ICE_MODEL_SHEAR_H
#define ICE_MODEL_SHEAR_H

#include "model/model.h"

/* New arrays of the back end, with the velocity of each owned vertex at the surface and at the
 * base. Without shear both are the mean. The model must have begun to solve. */
void ice_model_profile(const ice_model *model, ice_vec2 *at_level[2]);

/* If shear is off, and would carry most of the flow over much of the bed, says so, once. The model
 * must have been updated. */
ice_status ice_model_report_neglected_shear(ice_model *model, ice_error *err);

#endif
