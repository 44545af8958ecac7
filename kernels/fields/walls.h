/* Where marine ice ends in a step, at a wall of rock or in a cliff. A thickness that fell linearly
 * to nothing across the last triangle would make a slope of that step, with the wrong force and too
 * little stiffness. So those triangles read a stand-in at the bare corner. */
#ifndef ICE_FIELDS_WALLS_H
#define ICE_FIELDS_WALLS_H

#include "fields/extent.h"

ICE_POINTWISE ice_column_geometry ice_own_column(const ice_sheet *sheet, ice_local v) {
  const ice_column_geometry column = {
      ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v), ice_sheet_at(sheet, ICE_FIELD_BASE, v),
      ice_sheet_at(sheet, ICE_FIELD_SURFACE, v), ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v)};
  return column;
}

/* Ice of some thickness at a vertex, afloat or on its bed. */
ICE_POINTWISE ice_column_geometry ice_column_at(const ice_sheet *sheet, ice_local v,
                                                double thickness) {
  const ice_physics *physics = &sheet->glacier.physics;
  const double bed = ice_sheet_at(sheet, ICE_FIELD_BED, v);
  const double sea = ice_sheet_at(sheet, ICE_FIELD_SEA_LEVEL, v);
  ice_column_geometry column = {thickness, ice_floating_base(physics, thickness, sea), 0, 0};
  if (sheet->grounding_line_moves) {
    column.base = ice_greater(bed, column.base);
    column.ocean_level = ice_height_above_flotation(physics, thickness, bed, sea);
  } else {
    column.ocean_level = ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v);
    if (column.ocean_level > 0)
      column.base = sheet->bed_moves ? bed : ice_sheet_at(sheet, ICE_FIELD_BASE, v);
  }
  column.surface = column.base + thickness;
  return column;
}

ICE_POINTWISE bool ice_has_marine_ice(const ice_sheet *sheet, ice_local v) {
  return !ice_is_bare(sheet, v) &&
         ice_sheet_at(sheet, ICE_FIELD_BASE, v) < ice_sheet_at(sheet, ICE_FIELD_SEA_LEVEL, v);
}

ICE_POINTWISE bool ice_stands_above(const ice_sheet *sheet, ice_local rock, ice_local ice) {
  return ice_sheet_at(sheet, ICE_FIELD_BASE, rock) > ice_sheet_at(sheet, ICE_FIELD_SURFACE, ice);
}

/* A wall rises above marine ice, and has under this share of its thickness. */
#define ICE_WALL_COVER 0.1

ICE_POINTWISE bool ice_is_wall_to(const ice_sheet *sheet, ice_local rock, ice_local ice) {
  return ice_sheet_at(sheet, ICE_FIELD_THICKNESS, rock) <
             ICE_WALL_COVER * ice_sheet_at(sheet, ICE_FIELD_THICKNESS, ice) &&
         ice_has_marine_ice(sheet, ice) && ice_stands_above(sheet, rock, ice) &&
         !ice_is_beyond_front(sheet, ice);
}

/* The mean thickness of the ice behind an owned vertex beyond the front; 0 if there is none. */
ICE_POINTWISE double ice_thickness_behind(const ice_sheet *sheet, ice_local v) {
  double sum = 0;
  int count = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      if (!ice_node_is_within_front(sheet->glacier.fields, node) || !ice_carries_ice(sheet, node))
        continue;
      sum += ice_sheet_at(sheet, ICE_FIELD_THICKNESS, node);
      count++;
    }
  return count ? sum / count : 0;
}

/* For an owned vertex. A wall stands in as the mean of the ice that it holds. */
ICE_POINTWISE ice_stand_in ice_stand_in_at(const ice_sheet *sheet, ice_local v) {
  ice_stand_in stand_in = {ice_own_column(sheet, v), ICE_OWN_GEOMETRY};
  if (sheet->as_issm || stand_in.column.base <= ice_sheet_at(sheet, ICE_FIELD_SEA_LEVEL, v))
    return stand_in;
  ice_column_geometry sum = {0, 0, 0, 0};
  int count = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      if (!ice_is_wall_to(sheet, v, node)) continue;
      const ice_column_geometry ice = ice_own_column(sheet, node);
      sum.thickness += ice.thickness, sum.base += ice.base;
      sum.surface += ice.surface, sum.ocean_level += ice.ocean_level;
      count++;
    }
  if (!count) return stand_in;
  const ice_stand_in wall = {
      {sum.thickness / count, sum.base / count, sum.surface / count, sum.ocean_level / count},
      ICE_ROCK_WALL};
  return wall;
}

ICE_POINTWISE void ice_find_stand_in(const ice_sheet *sheet, ice_local v) {
  sheet->glacier.stand_ins[v] = ice_stand_in_at(sheet, v);
}

/* For each owned vertex, once the walls are known. */
ICE_POINTWISE void ice_extend_cliff(const ice_sheet *sheet, ice_local v) {
  if (!ice_is_beyond_front(sheet, v) || !ice_is_bare(sheet, v) || ice_water_depth(sheet, v) <= 0)
    return;
  const double thickness = ice_thickness_behind(sheet, v);
  const ice_stand_in cliff = {ice_column_at(sheet, v, thickness), ICE_BEYOND_CLIFF};
  if (thickness > 0) sheet->glacier.stand_ins[v] = cliff;
}

/* Ice on land that reaches a wall from behind sees the rock as it is. */
ICE_POINTWISE bool ice_needs_stand_ins(const ice_sheet *sheet, ice_element element) {
  bool has_wall = false, is_marine = false;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_stand_in_kind kind = sheet->glacier.stand_ins[element.node[i]].kind;
    if (kind == ICE_BEYOND_CLIFF) return true;
    has_wall |= kind == ICE_ROCK_WALL;
    is_marine |= ice_has_marine_ice(sheet, element.node[i]);
  }
  return has_wall && is_marine;
}

#endif
