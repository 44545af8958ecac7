/* Running members side by side. Each gets a thread on whichever rank has room for it first. */
#ifndef ICE_ENSEMBLE_DISPATCH_H
#define ICE_ENSEMBLE_DISPATCH_H

#include "ensemble/members.h"
#include "setup/processor.h"

/* Holds no pointers, so that ranks can pass it around. */
typedef struct {
  int member; /* its index */
  ice_error ending;
  double seconds;
  int n_warnings;
  char first_warning[1024];
} ice_member_outcome;

typedef struct {
  const ice_comm *comm;
  const ice_processor *processor;
  const ice_members *members;
  const int *queue; /* the indices of those to run, in order */
  int count;

  /* On the member's own thread, with its share of OpenMP's. It must not call MPI. */
  void (*work)(void *data, ice_member_outcome *outcome);
  /* These two on the calling thread of every rank. The second is called often, and is collective.
   */
  void (*ended)(void *data, const ice_member_outcome *outcome);
  bool (*may_start)(void *data);
  void *data;
} ice_dispatch;

/* Collective. Returns once no member runs, and no more may start. */
void ice_dispatch_members(const ice_dispatch *dispatch);

#endif
