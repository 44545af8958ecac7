#include "base/log.h"

#include "base/clock.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
  bool muted;
  bool live_line;          /* a progress line is on the terminal, with no newline yet */
  double began, last_line; /* of the task in progress [s]; 0 if there is none */
} state;

bool ice_log_mute(bool mute) {
  const bool before = state.muted;
  state.muted = mute;
  return before;
}

static void wipe_live_line(void) {
  if (!state.live_line) return;
  fputs("\r\033[K", stdout);
  fflush(stdout);
  state.live_line = false;
}

static void write_text(FILE *stream, const char *before, const char *format, va_list arguments,
                       const char *after) {
  if (state.muted) return;
  wipe_live_line();
  fputs(before, stream);
  vfprintf(stream, format, arguments);
  fputs(after, stream);
  fflush(stream);
}

void ice_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_text(stdout, "", format, arguments, "\n");
  va_end(arguments);
}

void ice_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_text(stderr, "warning: ", format, arguments, "\n");
  va_end(arguments);
}

/* Open MPI's launcher hands its ranks a terminal, even when its own output goes to a file. */
static bool is_on_terminal(void) {
  return isatty(STDOUT_FILENO) && !getenv("OMPI_COMM_WORLD_SIZE");
}

void ice_progress(const char *format, ...) {
  if (state.muted) return;
  const double now = ice_clock();
  if (state.began == 0) state.began = state.last_line = now;
  const bool terminal = is_on_terminal();
  /* A log's lines thin out as a task ages, to one a minute. */
  const double pause = terminal ? 0.1 : fmin(fmax(1, 0.2 * (now - state.began)), 60);
  if (now - state.last_line < pause) return;
  state.last_line = now;

  va_list arguments;
  va_start(arguments, format);
  write_text(stdout, "", format, arguments, terminal ? "" : "\n");
  va_end(arguments);
  state.live_line = terminal;
}

void ice_progress_end(void) {
  wipe_live_line();
  state.began = 0;
}
