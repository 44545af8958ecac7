#include "app/terminal.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI's launcher hands its ranks a terminal, even when its own output goes to a file. */
static bool is_interactive(void) {
  return isatty(STDOUT_FILENO) && !getenv("OMPI_COMM_WORLD_SIZE");
}

static bool progress_is_due(ice_terminal *t) {
  const double now = ice_clock();
  if (t->began == 0) t->began = t->last_line = now;
  /* A log's lines thin out as a task ages, to one a minute. */
  const double pause = is_interactive() ? 0.1 : fmin(fmax(1, 0.2 * (now - t->began)), 60);
  if (now - t->last_line < pause) return false;
  t->last_line = now;
  return true;
}

void ice_terminal_write(void *terminal, int level, const char *text) {
  ice_terminal *t = terminal;
  const bool is_progress = level == ICE_LOG_PROGRESS, ends_task = is_progress && !*text;
  if (is_progress && !ends_task && !progress_is_due(t)) return;
  if (t->has_live_line) fputs("\r\033[K", stdout);
  fflush(stdout);
  t->has_live_line = is_progress && !ends_task && is_interactive();
  if (ends_task)
    t->began = 0;
  else if (level == ICE_LOG_WARNING)
    fprintf(stderr, "warning: %s\n", text);
  else
    printf("%s%s", text, t->has_live_line ? "" : "\n");
  fflush(stdout);
}
