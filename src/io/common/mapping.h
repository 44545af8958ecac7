/* A binary file seen as read-only memory. Only the pages that a rank touches are loaded. */
#ifndef ICE_IO_COMMON_MAPPING_H
#define ICE_IO_COMMON_MAPPING_H

#include "base/error.h"

#include <string.h>

typedef struct {
  const char *bytes;
  int64_t size;
} ice_mapping;

ice_status ice_mapping_open(ice_mapping *mapping, const char *path, ice_error *err);
void ice_mapping_close(ice_mapping *mapping); /* accepts one that failed to open */

/* ISSM does not align the numbers in its files. */
static inline int32_t ice_load_int32(const char *at) {
  int32_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

static inline int64_t ice_load_int64(const char *at) {
  int64_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

static inline double ice_load_double(const char *array, int64_t index) {
  double value;
  memcpy(&value, array + index * (int64_t)sizeof value, sizeof value);
  return value;
}

#endif
