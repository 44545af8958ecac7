#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

ice_status ice_fail(ice_error *err, ice_status status, const char *format, ...) {
  if (err->status) return err->status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  err->status = status;
  return status;
}

ice_status ice_error_prefix(ice_error *err, const char *format, ...) {
  if (!err->status) return ICE_OK;
  const ice_error cause = *err;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  const size_t used = strlen(err->message);
  snprintf(err->message + used, sizeof err->message - used, "%s", cause.message);
  return err->status;
}
