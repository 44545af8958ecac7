/* A function that can fail takes an ice_error last, and returns its status. */
#ifndef ICE_BASE_ERROR_H
#define ICE_BASE_ERROR_H

#include "base/types.h"

typedef enum {
  ICE_OK,
  ICE_DIFFERENT,     /* a comparison or verification missed its tolerance */
  ICE_BAD_INPUT,     /* command line, deck or file */
  ICE_NOT_CONVERGED, /* the last state has been saved */
  ICE_SYSTEM_FAULT,  /* memory, disk, GPU, MPI or file system */
  ICE_STOPPED,       /* by a signal or the wall limit, with a checkpoint */
} ice_status;

/* Holds no pointers, so that ranks can pass it around. Start it as {0}. */
typedef struct {
  ice_status status;
  char message[2048];
} ice_error;

/* Records a failure, unless `err` holds one already, and returns the status that it then holds.
 * A message reads "FILE:LINE: cause; fix", with an index in place of the line for binary files. */
ice_status ice_fail(ice_error *err, ice_status status, const char *format, ...) ICE_PRINTF(3);

/* Puts text in front of the message of a failure: where it happened, or what was being done. */
ice_status ice_error_prefix(ice_error *err, const char *format, ...) ICE_PRINTF(2);

#endif
