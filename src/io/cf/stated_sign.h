#ifndef ICE_IO_CF_STATED_SIGN_H
#define ICE_IO_CF_STATED_SIGN_H

#include "io/cf/dataset.h"
#include "physics/field.h"

/* -1 if CF's attributes say that a variable counts the other way than the field: a gain for a
 * melt, a melt for a gain, or a depth for an elevation. Otherwise 1. */
double ice_stated_sign(const ice_dataset *dataset, ice_field_id id);

#endif
