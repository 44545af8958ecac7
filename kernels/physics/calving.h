/* Calving. A law gives either the rate at which the front retreats through the ice [m s^-1], or a
 * criterion that is positive where the ice must go [m]. Each has a file in calving/. */
#ifndef ICE_PHYSICS_CALVING_H
#define ICE_PHYSICS_CALVING_H

#include "physics/glacier.h"
#include "physics/membrane.h"

typedef enum { ICE_CALVES_BY_RATE, ICE_CALVES_BY_CRITERION } ice_calving_form;

/* What a law knows of a point on the front, or for a criterion, of a vertex. All in SI units. */
typedef struct {
  double speed, thickness, water_depth, hardness, n;
  double most, least; /* the principal strain rates; 0 where they compress */
  double tension;     /* the greatest deviatoric stress; likewise */
  bool floats;
  const ice_glacier *glacier;
  ice_element element;
  ice_corners point;
} ice_calving_point;

ICE_POINTWISE double ice_calving_constant(ice_calving_point ice, ice_field_id id, double preset) {
  if (ice.glacier->fields[id].location == ICE_ABSENT) return preset;
  return ice_glacier_at(ice.glacier, id, ice.element, ice.point);
}

/* The greater principal value of a tensor for a `sign` of 1, and the lesser for -1. */
ICE_POINTWISE double ice_principal_value(ice_tensor e, double sign) {
  return (e.xx + e.yy) / 2 + sign * hypot((e.xx - e.yy) / 2, e.xy);
}

#include "physics/calving/list.h"

ICE_POINTWISE ice_calving_form ice_calving_form_of(ice_calving_law law) {
#define ICE_CALVING_LAW(constant, name, form, ...)                                                 \
  if (law == (constant)) return form;
#include "physics/calving/list.h"
  return ICE_CALVES_BY_RATE;
}

/* Whether a field is a constant of some law, but not of this one. */
ICE_POINTWISE bool ice_calving_ignores(ice_calving_law law, ice_field_id id) {
#define ICE_CALVING_LAW(constant, name, form, formula, first, last)                                \
  if ((constant) != ICE_GIVEN_RATE && id >= (first) && id <= (last)) return law != (constant);
#include "physics/calving/list.h"
  return false;
}

ICE_POINTWISE double ice_calving_at(ice_calving_point ice) {
#define ICE_CALVING_LAW(constant, name, ...)                                                       \
  if (ice.glacier->physics.calving_law == (constant)) return ice_##name##_calving(ice);
#include "physics/calving/list.h"
  return 0;
}

#endif
