/* Setting and getting the fields of a model that has been started. All collective. */
#ifndef ICE_API_ACCESS_H
#define ICE_API_ACCESS_H

#include "model/model.h"
#include "state/transfer.h"

/* Why a caller may not set a field, or NULL if it may. Not collective. */
const char *ice_model_why_unsettable(const ice_model *model, ice_field_id id);

/* Where a field is: ICE_UNIFORM if it can be had anywhere. Not collective. */
ice_location ice_model_location(const ice_model *model, ice_field_id id);

/* From now on the field follows nothing else, and all that follows it is stale. A change in volume
 * enters the mass budget. After a refusal the model is as it was. */
ice_status ice_model_set(ice_model *model, ice_field_id id, ice_slab_array values, ice_error *err);

/* Of a field that is there. All but the velocity are brought up to date first. */
ice_status ice_model_get(ice_model *model, ice_field_id id, ice_slab_array values, ice_error *err);

#endif
