/* What the program tells its user. Every rank may call these; only the first is heard. */
#ifndef ICE_BASE_LOG_H
#define ICE_BASE_LOG_H

#include "base/types.h"

/* Silences this process, or lets it speak again. Returns what was set before. */
bool ice_log_mute(bool mute);

/* A line on standard output. */
void ice_say(const char *format, ...) ICE_PRINTF(1);

/* A line on standard error, after "warning: ". */
void ice_warn(const char *format, ...) ICE_PRINTF(1);

/* The state of a long task: one line that is redrawn on a terminal, and occasional plain lines
 * anywhere else. Call it as often as is convenient. */
void ice_progress(const char *format, ...) ICE_PRINTF(1);

/* Ends the task, and wipes its line from a terminal. */
void ice_progress_end(void);

#endif
