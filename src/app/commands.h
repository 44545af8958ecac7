/* The commands. All are collective. */
#ifndef ICE_APP_COMMANDS_H
#define ICE_APP_COMMANDS_H

#include "app/arguments.h"
#include "model/model.h"
#include "stressbalance/stress_balance.h"

/* Ends with an entry without a name. */
extern const ice_command ice_commands[];

ice_status ice_command_run(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
ice_status ice_command_check(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
ice_status ice_command_bench(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);

#endif
