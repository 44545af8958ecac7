#include "base/log.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void pass_on(const ice_log *log, ice_log_level level, const char *format,
                    va_list arguments) {
  char *text = NULL;
  if (!log || !log->write) return;
  if (vasprintf(&text, format, arguments) < 0) ice_memory_run_out(strlen(format));
  log->write(log->data, (int)level, text);
  free(text);
}

void ice_say(const ice_log *log, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pass_on(log, ICE_LOG_INFO, format, arguments);
  va_end(arguments);
}

void ice_warn(const ice_log *log, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pass_on(log, ICE_LOG_WARNING, format, arguments);
  va_end(arguments);
}

void ice_progress(const ice_log *log, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pass_on(log, ICE_LOG_PROGRESS, format, arguments);
  va_end(arguments);
}

void ice_progress_end(const ice_log *log) { ice_progress(log, "%s", ""); }
