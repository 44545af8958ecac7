/* What icestream tells its user. Nothing is printed here: each message goes to a callback. */
#ifndef ICE_BASE_LOG_H
#define ICE_BASE_LOG_H

#include "base/types.h"

typedef enum { ICE_LOG_WARNING, ICE_LOG_INFO, ICE_LOG_PROGRESS } ice_log_level;

/* A NULL log, which all ranks but the first have, drops its messages. So does a zeroed one. */
typedef struct {
  void (*write)(void *data, int level, const char *text); /* which has no final newline */
  void *data;
} ice_log;

void ice_say(const ice_log *log, const char *format, ...) ICE_PRINTF(2);
void ice_warn(const ice_log *log, const char *format, ...) ICE_PRINTF(2);

/* The state of a long task, which outdates the last. Call it as often as is convenient. */
void ice_progress(const ice_log *log, const char *format, ...) ICE_PRINTF(2);
void ice_progress_end(const ice_log *log);

#endif
