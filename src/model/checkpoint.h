/* A solve's state, saved so that any ranks and back end can go on from it. All collective. */
#ifndef ICE_MODEL_CHECKPOINT_H
#define ICE_MODEL_CHECKPOINT_H

#include "model/simulation.h"

ice_status ice_checkpoint_write(const ice_simulation *sim, const char *path, ice_error *err);

/* Takes a simulation that has just been started to where the checkpoint's was. */
ice_status ice_checkpoint_read(ice_simulation *sim, const char *path, ice_error *err);

#endif
