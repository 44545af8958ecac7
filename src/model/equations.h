/* From a model's fields to its stress balance: the forcing, the geometry, the edges of the ice, and
 * the load. All collective. */
#ifndef ICE_MODEL_EQUATIONS_H
#define ICE_MODEL_EQUATIONS_H

#include "model/model.h"

/* Gives the sheet the rules of its front, which follow from the deck and from `set_at`. */
void ice_model_choose_front(ice_model *model);

/* Calves what meets a criterion, now that a step has moved the ice. */
ice_status ice_model_calve(ice_model *model, ice_error *err);

/* Sets the equations up, and first places the front wherever the ice has come to need that. */
ice_status ice_model_set_equations(ice_model *model, ice_error *err);

/* The same for a state that has had them set before. It changes none of that state. */
ice_status ice_model_restore_equations(ice_model *model, ice_error *err);

#endif
