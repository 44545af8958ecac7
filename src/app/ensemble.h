/* A whole ensemble, for the command and the library alike. docs/ensembles.md is its manual. */
#ifndef ICE_APP_ENSEMBLE_H
#define ICE_APP_ENSEMBLE_H

#include "app/member.h"

typedef struct {
  const ice_arguments *arguments; /* whose `earlier` is the ensemble's deck, as it was started */
  const ice_comm *comm;
  ice_member_task task;
  ice_backend_choice backend; /* these two as in an ice_row */
  int gpu;

  /* Filled in, even by a failure. The caller frees the members. */
  ice_members members;
  bool has_run; /* whether a failure is that of some members, and not of the whole */
} ice_ensemble;

/* Collective. Fails with the highest exit status of any member. */
ice_status ice_ensemble_carry_out(ice_ensemble *ensemble, ice_error *err);

#endif
