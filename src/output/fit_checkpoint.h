/* What a checkpoint holds of an inversion. All collective. */
#ifndef ICE_OUTPUT_FIT_CHECKPOINT_H
#define ICE_OUTPUT_FIT_CHECKPOINT_H

#include "output/checkpoint_items.h"

/* Adds to a list that has the velocity. `stage` must outlive it. */
void ice_fit_checkpoint_list(ice_checkpoint_items *list, ice_model *model, double *stage);

/* Takes the fit up where it was. If it is over, the rest of the checkpoint remains to be read. */
ice_status ice_fit_checkpoint_read(ice_model *model, uint64_t fingerprint, const char *path,
                                   ice_error *err);

#endif
