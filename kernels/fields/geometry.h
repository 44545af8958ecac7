/* From a thickness to the stress balance that goes with it. The loops run in this order, with
 * that of fields/load.h after the mask. */
#ifndef ICE_FIELDS_GEOMETRY_H
#define ICE_FIELDS_GEOMETRY_H

#include "fields/icebergs.h"
#include "fields/walls.h"

/* What an owned vertex is about to gain by taking its fixed thickness [m^3]. */
ICE_POINTWISE double ice_gain_by_fixing(const ice_sheet *sheet, ice_local v) {
  const double fixed = ice_pinned_thickness(sheet, v);
  if (isnan(fixed)) return 0;
  return ice_cell_area(sheet, v) * (fixed - ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
}

/* For every vertex: puts the ice afloat or on its bed. */
ICE_POINTWISE void ice_apply_flotation(const ice_sheet *sheet, ice_local v) {
  const ice_column_geometry column =
      ice_column_at(sheet, v, ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
  ice_sheet_values(sheet, ICE_FIELD_BASE)[v] = column.base;
  ice_sheet_values(sheet, ICE_FIELD_SURFACE)[v] = column.surface;
  if (sheet->grounding_line_moves)
    ice_sheet_values(sheet, ICE_FIELD_OCEAN_LEVELSET)[v] = column.ocean_level;
}

/* The same, with the thickness that is fixed. In time, what that gains must be booked first. */
ICE_POINTWISE void ice_pin_and_float(const ice_sheet *sheet, ice_local v) {
  const double fixed = ice_pinned_thickness(sheet, v);
  if (!isnan(fixed)) ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v] = fixed;
  ice_apply_flotation(sheet, v);
}

/* A pinch has no width, so the ice on one side of it covers nothing on the other. A triangle
 * between three pinches needs ice at them all. */
ICE_POINTWISE bool ice_is_covered(const ice_sheet *sheet, ice_element element) {
  const ice_corners h = ice_field_corners(&sheet->glacier.fields[ICE_FIELD_THICKNESS], element);
  double thickest = ice_least(h);
  if (thickest >= sheet->thinnest) return true;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    if (!ice_lies(sheet, element.node[i], ICE_AT_PINCH)) thickest = fmax(thickest, h.at[i]);
  return thickest >= sheet->thinnest;
}

ICE_POINTWISE bool ice_is_near_front(const ice_sheet *sheet, ice_element element) {
  bool is_near = false;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    is_near |= ice_sheet_at(sheet, ICE_FIELD_ICE_LEVELSET, element.node[i]) > -ICE_FAR ||
               (sheet->front_has_rate && ice_lies(sheet, element.node[i], ICE_ON_FRONT_EDGE));
  return is_near;
}

/* For every face, once the vertices have their stand-ins. */
ICE_POINTWISE void ice_find_mask(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  const int n_beyond = sheet->has_front ? ice_corners_beyond_front(sheet, element) : 0;
  if (sheet->has_front) sheet->in_extent[face] = n_beyond < 3;
  if (sheet->stirred && !sheet->departed && ice_is_near_front(sheet, element))
    ice_stir(sheet, element);
  const bool has_ice = n_beyond ? ice_carries_ice(sheet, element.node[0]) ||
                                      ice_carries_ice(sheet, element.node[1]) ||
                                      ice_carries_ice(sheet, element.node[2])
                                : sheet->in_extent[face] && ice_is_covered(sheet, element);
  const bool counts = has_ice && !(sheet->is_iceberg && sheet->is_iceberg[face]);
  if (counts != sheet->glacier.ice_mask[face]) {
    sheet->glacier.ice_mask[face] = counts;
    ice_atomic_max(&sheet->signals->mask_changes, 1);
  }
  if (sheet->glacier.stand_ins)
    sheet->glacier.reads_stand_ins[face] = has_ice && ice_needs_stand_ins(sheet, element);
}

/* For each owned vertex. */
ICE_POINTWISE void ice_signal_bare_water(const ice_sheet *sheet, ice_local v) {
  if (ice_is_bare(sheet, v) && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) < 0 &&
      !ice_is_beyond_front(sheet, v))
    ice_atomic_max(&sheet->signals->bare_water, ice_is_ocean(sheet, v) ? ICE_OCEAN : ICE_ENCLOSED);
}

ICE_POINTWISE bool ice_touches_ice(const ice_sheet *sheet, ice_local v) {
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    if (sheet->glacier.ice_mask[sheet->corner[k] / 3]) return true;
  return false;
}

/* Rock walls and vertices without ice are at rest. */
ICE_POINTWISE ice_vertex_constraint ice_sheet_constraint(const ice_sheet *sheet, ice_local v,
                                                         bool has_ice) {
  const int32_t wall =
      has_ice && !ice_is_rock_wall(sheet, v) ? ice_wall_at(sheet, v) : (int32_t)ICE_DIRICHLET;
  return ice_constraint_at(sheet->glacier.fields, v, wall, sheet->directions);
}

/* For every vertex, once the ghosts have their anchorage. */
ICE_POINTWISE void ice_find_constraint(const ice_sheet *sheet, ice_local v) {
  sheet->constraint[v] = ice_sheet_constraint(sheet, v, sheet->anchorage[v] & ICE_ICY).constraint;
  if (v < sheet->n_owned) ice_seek_anchor(sheet, v);
}

/* For each owned vertex: makes the job's velocity meet the boundary conditions. */
ICE_POINTWISE void ice_constrain_velocity(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  ice_vec2 *velocity = (ice_vec2 *)job->array + v;
  *velocity = ice_apply_constraint(ice_sheet_constraint(sheet, v, ice_touches_ice(sheet, v)),
                                   *velocity, sheet->directions);
}

/* For every vertex: gives the job's velocity the sheet's, where all of that is prescribed. */
ICE_POINTWISE void ice_copy_prescribed(const ice_sheet_job *job, ice_local v) {
  if (job->sheet.constraint[v] == ICE_DIRICHLET)
    ((ice_vec2 *)job->array)[v] = job->sheet.velocity[v];
}

ICE_POINTWISE double ice_free_load_squared(const ice_sheet *sheet, ice_local v) {
  const ice_vec2 load = ice_free_part(sheet->load[v], sheet->constraint[v], sheet->directions);
  return load.x * load.x + load.y * load.y;
}

#endif
