#ifndef ICE_IO_CF_STATED_UNIT_H
#define ICE_IO_CF_STATED_UNIT_H

#include "base/units.h"
#include "io/cf/dataset.h"

/* A variable's `units`, with "w.e." added to a depth that its standard_name or long_name gives as
 * water. Refuses a mass balance that could be ice or water. `quantity` is NULL if any will do.
 * The caller frees the text, even after a failure. */
char *ice_stated_unit(const ice_dataset *dataset, const ice_quantity *quantity, ice_error *err);

#endif
