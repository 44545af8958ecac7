/* Between the back end's arrays, in the order of the domain, and slabs in that of the input. On one
 * rank the back end does the reordering; between several, values pass through the host. All
 * collective. */
#ifndef ICE_STATE_TRANSFER_H
#define ICE_STATE_TRANSFER_H

#include "linalg/system.h"
#include "mesh/field.h"

#include <float.h>

/* This rank's slab of the nodes or of the faces. */
typedef struct {
  double *values; /* to import, NULL stands for `uniform` everywhere */
  ice_location location;
  double unit; /* the SI value of one of them */
  bool on_gpu;
  double uniform;
} ice_slab_array;

static inline ice_column ice_scalars(const double *values) {
  return (ice_column){(void *)values, 1, false};
}

/* After a fault, arrays are NULL. */
static inline ice_column ice_component(const ice_vec2 *vectors, int i) {
  return (ice_column){vectors ? (double *)vectors + i : NULL, 2, false};
}

static inline ice_value_check ice_value_check_for(ice_value_rule rule) {
  const bool is_signed = rule == ICE_FINITE || rule == ICE_FINITE_OR_NAN;
  return (ice_value_check){is_signed              ? -DBL_MAX
                           : rule == ICE_POSITIVE ? DBL_MIN
                                                  : 0,
                           DBL_MAX, ice_rule_allows_nan(rule), .code = 1};
}

/* Sets ghosts too. `check` may be NULL. */
void ice_import(const ice_system *system, ice_column to, ice_slab_array from,
                const ice_value_check *check);
void ice_export(const ice_system *system, ice_column from, ice_slab_array to);

/* The same, in SI units, from a field of the mesh to a new array, and the other way round. */
double *ice_import_new(const ice_system *system, ice_field from, ice_location location);
double *ice_export_new(const ice_system *system, ice_column from, ice_location location);

#endif
