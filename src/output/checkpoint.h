/* A solve's state, saved so that any ranks and back end can go on from it. All collective. */
#ifndef ICE_OUTPUT_CHECKPOINT_H
#define ICE_OUTPUT_CHECKPOINT_H

#include "stressbalance/stress_balance.h"

/* What a run in time saves. */
typedef struct {
  const ice_mesh *mesh; /* as it is now; only for writing */
  uint64_t fingerprint; /* of what it adds to the problem */
  ice_state_item items[ICE_MOST_STATE_ITEMS];
  int n_items;
  bool is_solving; /* whether the solver's own state goes with it */
} ice_run_state;

/* `run` is NULL for a single solve. */
ice_status ice_checkpoint_write(const ice_stress_balance *sim, const ice_run_state *run,
                                const char *path, ice_error *err);

/* Takes a simulation that has just been started to where the checkpoint's was. */
ice_status ice_checkpoint_read(ice_stress_balance *sim, const ice_run_state *run, const char *path,
                               ice_error *err);

#endif
