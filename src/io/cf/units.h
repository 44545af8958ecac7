/* The unit and the sign that CF's attributes give a variable. */
#ifndef ICE_IO_CF_UNITS_H
#define ICE_IO_CF_UNITS_H

#include "base/units.h"
#include "io/cf/dataset.h"
#include "physics/field.h"

/* A variable's `units`, with "w.e." added to a depth that its standard_name or long_name gives as
 * water. Refuses a mass balance that could be ice or water. `quantity` is NULL if any will do.
 * The caller frees the text, even after a failure. */
char *ice_stated_unit(const ice_dataset *dataset, const ice_quantity *quantity, ice_error *err);

/* -1 if CF's attributes say that a variable counts the other way than the field: a gain for a
 * melt, a melt for a gain, or a depth for an elevation. Otherwise 1. */
double ice_stated_sign(const ice_dataset *dataset, ice_field_id id);

#endif
