/* A glacier as the equations see it, and where it has ice. */
#ifndef ICE_PHYSICS_GLACIER_H
#define ICE_PHYSICS_GLACIER_H

#include "physics/field.h"
#include "physics/settings.h"

typedef struct {
  ice_physics physics;
  ice_field fields[ICE_FIELDS];
  bool *ice_mask; /* for each face, whether it takes part in the stress balance */
} ice_glacier;

ICE_POINTWISE ice_corners ice_glacier_corners(const ice_glacier *glacier, ice_field_id id,
                                              ice_element element) {
  return ice_field_corners(&glacier->fields[id], element);
}

ICE_POINTWISE double ice_glacier_at(const ice_glacier *glacier, ice_field_id id,
                                    ice_element element, ice_corners point) {
  return ice_interpolate(ice_glacier_corners(glacier, id, element), point);
}

/* For judging input, before there is a mask. A level set decides, or else the thickness. */
ICE_POINTWISE bool ice_node_has_ice(const ice_field *fields, int64_t node) {
  if (fields[ICE_FIELD_ICE_LEVELSET].location == ICE_ABSENT)
    return ice_field_at(&fields[ICE_FIELD_THICKNESS], node) > 0;
  return ice_field_at(&fields[ICE_FIELD_ICE_LEVELSET], node) < 0;
}

ICE_POINTWISE bool ice_element_has_ice(const ice_glacier *glacier, ice_element element) {
  return glacier->ice_mask[element.face];
}

/* Where the base of floating ice would be [m]. */
ICE_POINTWISE double ice_floating_base(const ice_physics *physics, double thickness,
                                       double sea_level) {
  return sea_level - physics->ice_density / physics->water_density * thickness;
}

/* The thickness beyond what would float over this bed [m]; negative for ice that floats. */
ICE_POINTWISE double ice_height_above_flotation(const ice_physics *physics, double thickness,
                                                double bed, double sea_level) {
  return thickness + physics->water_density / physics->ice_density * (bed - sea_level);
}

#endif
