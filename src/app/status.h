/* How the program tells a script the way it ended. */
#ifndef ICE_APP_STATUS_H
#define ICE_APP_STATUS_H

#include "base/error.h"

static const struct {
  int exit_status;
  const char *name;
} ice_endings[] = {
    [ICE_OK] = {0, "done"},
    [ICE_DIFFERENT] = {1, "different"},
    [ICE_BAD_INPUT] = {2, "bad_input"},
    [ICE_NOT_CONVERGED] = {3, "not_converged"},
    [ICE_SYSTEM_FAULT] = {4, "failed"},
    [ICE_STOPPED] = {75, "stopped"},
};

#endif
