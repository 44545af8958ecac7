/* The signals that ask the command to stop. */
#ifndef ICE_APP_SIGNALS_H
#define ICE_APP_SIGNALS_H

#include "app/stop.h"

/* From now on SIGTERM, SIGINT and SIGUSR1 ask for a stop. A second SIGINT ends the program. */
void ice_signals_catch(void);

/* An ice_stopper's `cause`, which needs no data. */
ice_cause ice_signals_cause(void *unused);

#endif
