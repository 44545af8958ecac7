/* A model, saved so that any ranks and back end can go on from it. All collective. */
#ifndef ICE_OUTPUT_CHECKPOINT_H
#define ICE_OUTPUT_CHECKPOINT_H

#include "model/model.h"

/* Of its problem and, in time, of its forcing, but for the data that this reads. */
uint64_t ice_model_fingerprint(const ice_model *model);

ice_status ice_checkpoint_write(ice_model *model, const char *path, ice_error *err);

/* Takes a model that has just been started to where the checkpoint's was. Refuses that of another
 * problem, or of a run that has used other data. */
ice_status ice_checkpoint_read(ice_model *model, const char *path, ice_error *err);

#endif
