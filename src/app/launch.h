/* Joining and leaving the other ranks of the job. */
#ifndef ICE_APP_LAUNCH_H
#define ICE_APP_LAUNCH_H

#include "comm/comm.h"

/* Starts MPI if a launcher started us, and takes this rank's share of the node's cores. */
ice_status ice_launch_start(ice_comm *comm, ice_error *err);
void ice_launch_stop(void);

/* Ends every rank at once, for the faults that leave no chance to agree. */
void ice_launch_abort(int exit_status) __attribute__((noreturn));

#endif
