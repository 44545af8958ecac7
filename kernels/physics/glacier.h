/* A glacier as the equations see it, and where it has ice. */
#ifndef ICE_PHYSICS_GLACIER_H
#define ICE_PHYSICS_GLACIER_H

#include "physics/contour.h"
#include "physics/settings.h"

/* A column of ice, and whether it is grounded [m]. */
typedef struct {
  double thickness, base, surface, ocean_level;
} ice_column_geometry;

/* What triangles of marine ice read at a vertex in place of its own geometry, so that they keep
 * their thickness up to a rock wall or a cliff instead of tapering. See fields/walls.h. */
typedef enum { ICE_OWN_GEOMETRY, ICE_ROCK_WALL, ICE_BEYOND_CLIFF } ice_stand_in_kind;
typedef struct {
  ice_column_geometry column;
  ice_stand_in_kind kind;
} ice_stand_in;

typedef struct {
  ice_physics physics;
  ice_field fields[ICE_FIELDS];
  bool *ice_mask;          /* for each face, whether it takes part in the stress balance */
  bool weighs_by_ice;      /* see ice_element_weight() */
  ice_stand_in *stand_ins; /* for each vertex; NULL until one is needed */
  bool *reads_stand_ins;   /* for each face; likewise */
} ice_glacier;

ICE_POINTWISE bool ice_reads_stand_ins(const ice_glacier *glacier, ice_local face) {
  return glacier->stand_ins && glacier->reads_stand_ins[face];
}

ICE_POINTWISE ice_corners ice_glacier_corners(const ice_glacier *glacier, ice_field_id id,
                                              ice_element element) {
  const bool is_of_column = id == ICE_FIELD_THICKNESS || id == ICE_FIELD_BASE ||
                            id == ICE_FIELD_SURFACE || id == ICE_FIELD_OCEAN_LEVELSET;
  if (!is_of_column || !ice_reads_stand_ins(glacier, element.face))
    return ice_field_corners(&glacier->fields[id], element);
  ice_corners corners;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_column_geometry *column = &glacier->stand_ins[element.node[i]].column;
    corners.at[i] = id == ICE_FIELD_THICKNESS ? column->thickness
                    : id == ICE_FIELD_BASE    ? column->base
                    : id == ICE_FIELD_SURFACE ? column->surface
                                              : column->ocean_level;
  }
  return corners;
}

ICE_POINTWISE double ice_glacier_at(const ice_glacier *glacier, ice_field_id id,
                                    ice_element element, ice_corners point) {
  return ice_interpolate(ice_glacier_corners(glacier, id, element), point);
}

ICE_POINTWISE bool ice_node_is_within_front(const ice_field *fields, int64_t node) {
  const ice_field *level = &fields[ICE_FIELD_ICE_LEVELSET];
  return level->location == ICE_ABSENT || ice_field_at(level, node) < 0;
}

/* For judging input, before there is a mask. */
ICE_POINTWISE bool ice_node_has_ice(const ice_field *fields, int64_t node) {
  return ice_node_is_within_front(fields, node) &&
         ice_field_at(&fields[ICE_FIELD_THICKNESS], node) > 0;
}

/* Then no friction law is needed. */
ICE_POINTWISE bool ice_is_all_frozen(const ice_field *fields) {
  return fields[ICE_FIELD_FROZEN].location == ICE_UNIFORM && fields[ICE_FIELD_FROZEN].uniform > 0.5;
}

ICE_POINTWISE bool ice_element_has_ice(const ice_glacier *glacier, ice_element element) {
  return glacier->ice_mask[element.face];
}

/* The factor of a triangle's stiffness, drag and load: its share behind the front. A sliver keeps
 * enough to determine the velocity at its seaward corners. */
ICE_POINTWISE double ice_element_weight(const ice_glacier *glacier, ice_element element) {
  if (!glacier->weighs_by_ice) return 1;
  const ice_corners level = ice_glacier_corners(glacier, ICE_FIELD_ICE_LEVELSET, element);
  return fmax(1 - ice_contour_cut(level).positive_share, 0.01);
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
