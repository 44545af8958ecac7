#ifndef ICE_MODEL_ICEBERG_REMOVAL_H
#define ICE_MODEL_ICEBERG_REMOVAL_H

#include "model/model.h"

/* Collective. Looks for loose ice on the host, and removes or refuses it as the deck says. Returns
 * whether the thickness has changed. `last_volume` is that which the call before has found in the
 * same step, or 0: ice that is found twice cannot be removed, and is refused. */
bool ice_remove_icebergs(ice_model *model, double *last_volume, ice_error *err);

#endif
