/* What the checkpoint of a run in time holds. All collective. */
#ifndef ICE_OUTPUT_RUN_STATE_H
#define ICE_OUTPUT_RUN_STATE_H

#include "model/model.h"

/* Of what a run in time adds to its problem, but for the data that its forcing reads. */
uint64_t ice_run_fingerprint(const ice_model *model);

/* `mesh` has the fields as they are now. */
ice_status ice_run_state_write(ice_model *model, const ice_mesh *mesh, const char *path,
                               ice_error *err);

/* Refuses the checkpoint of another problem, or of a run that has used other data. */
ice_status ice_run_state_read(ice_model *model, const char *path, ice_error *err);

/* For a checkpoint of version 0.1.0, which has no signatures. Refuses it unless its fields are
 * those of `mesh`, which has them as they are after the restart. */
ice_status ice_run_state_check_fields(const ice_model *model, const ice_mesh *mesh,
                                      const char *path, ice_error *err);

#endif
