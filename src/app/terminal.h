/* The command's log: warnings go to standard error, and the rest to standard output. Progress is
 * one line that is redrawn on a terminal, and occasional plain lines anywhere else. */
#ifndef ICE_APP_TERMINAL_H
#define ICE_APP_TERMINAL_H

#include "base/log.h"

/* Start it as {0}. */
typedef struct {
  bool has_live_line;      /* a progress line is on the terminal, with no newline yet */
  double began, last_line; /* of the task in progress [s]; 0 if there is none */
} ice_terminal;

/* An ice_log's `write`, with an ice_terminal as its data. */
void ice_terminal_write(void *terminal, int level, const char *text);

#endif
