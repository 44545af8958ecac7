/* The fields that describe a glacier, and how an element reads them. All are in SI units. */
#ifndef ICE_PHYSICS_FIELD_H
#define ICE_PHYSICS_FIELD_H

#include "base/types.h"

typedef enum {
#define ICE_FIELD(id, ...) id,
#include "physics/field_list.h"
  ICE_FIELDS
} ice_field_id;

ICE_POINTWISE bool ice_field_is_source(ice_field_id id) {
  return id >= ICE_FIELD_SURFACE_MASS_BALANCE && id <= ICE_FIELD_GROUNDED_MELT;
}

ICE_POINTWISE bool ice_field_is_of_calving(ice_field_id id) {
  return id >= ICE_FIELD_FRONTAL_MELT && id <= ICE_FIELD_CALVING_MASK;
}

/* Of those, what a criterion reads at the end of a step. Rates read the others in its middle. */
ICE_POINTWISE bool ice_field_is_of_criterion(ice_field_id id) {
  return id >= ICE_FIELD_CREVASSE_WATER && id <= ICE_FIELD_CALVING_MASK;
}

/* What changes the ice in time, but has no part in the stress balance. */
ICE_POINTWISE bool ice_field_only_acts_in_time(ice_field_id id) {
  return ice_field_is_source(id) || ice_field_is_of_calving(id);
}

ICE_POINTWISE bool ice_field_is_observation(ice_field_id id) {
  return id >= ICE_FIELD_OBSERVED_VX && id <= ICE_FIELD_OBSERVED_ERROR;
}

ICE_POINTWISE bool ice_field_is_of_shear(ice_field_id id) {
  return id == ICE_FIELD_SHEAR_ENHANCEMENT || id == ICE_FIELD_FROZEN;
}

/* What a run in time is given for its start alone. */
ICE_POINTWISE bool ice_field_is_state(ice_field_id id) {
  return id == ICE_FIELD_THICKNESS || id == ICE_FIELD_BASE || id == ICE_FIELD_SURFACE ||
         id == ICE_FIELD_ICE_LEVELSET || id == ICE_FIELD_OCEAN_LEVELSET || id == ICE_FIELD_VX ||
         id == ICE_FIELD_VY;
}

ICE_POINTWISE bool ice_field_shapes_state(ice_field_id id) {
  return id == ICE_FIELD_BED || id == ICE_FIELD_SEA_LEVEL || id == ICE_FIELD_FIXED_THICKNESS;
}

typedef enum { ICE_ABSENT, ICE_UNIFORM, ICE_AT_NODES, ICE_AT_FACES } ice_location;

/* An absent field reads as 0. */
typedef struct {
  ice_location location;
  double uniform;
  double *values; /* NULL unless at nodes or at faces */
} ice_field;

/* The value at a node, or at a face, of a field that is uniform or located there. */
ICE_POINTWISE double ice_field_at(const ice_field *field, int64_t index) {
  return field->values ? field->values[index] : field->uniform;
}

/* A triangle, by its own number and those of its corners, which run counter-clockwise. */
typedef struct {
  ice_local face, node[3];
} ice_element;

/* The triangle of a corner, 3 * face + i, turned so that this corner comes first. */
ICE_POINTWISE ice_element ice_element_from_corner(const ice_local *triangles, ice_local corner) {
  const ice_local face = corner / 3, i = corner % 3;
  const ice_local *node = triangles + corner;
  const ice_element element = {face, {node[0], node[i == 2 ? -2 : 1], node[i == 0 ? 2 : -1]}};
  return element;
}

/* A quantity at the three corners of a triangle, or the barycentric weights of a point in it. */
typedef struct {
  double at[3];
} ice_corners;

ICE_POINTWISE ice_corners ice_field_corners(const ice_field *field, ice_element element) {
  ice_corners corners;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    corners.at[i] =
        ice_field_at(field, field->location == ICE_AT_FACES ? element.face : element.node[i]);
  return corners;
}

ICE_POINTWISE double ice_interpolate(ice_corners value, ice_corners point) {
  return value.at[0] * point.at[0] + value.at[1] * point.at[1] + value.at[2] * point.at[2];
}

ICE_POINTWISE double ice_least(ice_corners value) {
  return ice_lesser(value.at[0], ice_lesser(value.at[1], value.at[2]));
}

ICE_POINTWISE double ice_greatest(ice_corners value) {
  return ice_greater(value.at[0], ice_greater(value.at[1], value.at[2]));
}

ICE_POINTWISE double ice_mean(ice_corners value) {
  return (value.at[0] + value.at[1] + value.at[2]) / 3;
}

#endif
