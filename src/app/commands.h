/* The commands. All are collective. */
#ifndef ICE_APP_COMMANDS_H
#define ICE_APP_COMMANDS_H

#include "app/arguments.h"
#include "stressbalance/stress_balance.h"

/* Ends with an entry without a name. */
extern const ice_command ice_commands[];

ice_status ice_command_run(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
ice_status ice_command_check(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
ice_status ice_command_bench(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);

/* Loads an opened problem, and says how large it is. */
ice_status ice_load_and_announce(ice_problem *problem, ice_error *err);

#endif
