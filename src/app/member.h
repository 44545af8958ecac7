/* One member of an ensemble, as the run of its own that it is. */
#ifndef ICE_APP_MEMBER_H
#define ICE_APP_MEMBER_H

#include "app/arguments.h"
#include "ensemble/dispatch.h"

/* What is done with each member. */
typedef struct {
  ice_status (*command)(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
  bool writes; /* and so has a log and a record, and may go on from a checkpoint */
} ice_member_task;

/* On one rank, and on any thread. `arguments` are those of the whole ensemble, with a stopper that
 * any thread may ask. */
void ice_member_carry_out(const ice_member *member, ice_member_task task, ice_arguments arguments,
                          ice_member_outcome *outcome);

#endif
