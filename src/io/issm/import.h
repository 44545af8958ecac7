/* How a record of an ISSM model becomes one of our fields. */
#ifndef ICE_IO_ISSM_IMPORT_H
#define ICE_IO_ISSM_IMPORT_H

#include "io/issm/file.h"

typedef enum {
  ICE_ISSM_AS_STORED,
  ICE_ISSM_SQUARED,
  ICE_ISSM_INVERTED,
  ICE_ISSM_OVER_P,      /* divided by friction.p */
  ICE_ISSM_NAN_AS_ZERO, /* the first guess */
  ICE_ISSM_AS_MASK,     /* from a prescribed level set, which is NaN where it is free */
} ice_issm_conversion;

typedef struct {
  const char *record;
  ice_field_id id;
  ice_issm_conversion conversion;
} ice_issm_import;

#endif
