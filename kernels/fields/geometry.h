/* From a thickness to the stress balance that goes with it. The loops run in this order. */
#ifndef ICE_FIELDS_GEOMETRY_H
#define ICE_FIELDS_GEOMETRY_H

#include "fields/icebergs.h"
#include "physics/load.h"

/* What an owned vertex is about to gain by taking its fixed thickness [m^3]. */
ICE_POINTWISE double ice_gain_by_fixing(const ice_sheet *sheet, ice_local v) {
  const double fixed = ice_fixed_at(&sheet->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v);
  if (isnan(fixed)) return 0;
  return ice_cell_area(sheet, v) * (fixed - ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
}

/* For every vertex: puts the ice afloat or on its bed. */
ICE_POINTWISE void ice_apply_flotation(const ice_sheet *sheet, ice_local v) {
  const ice_physics *physics = &sheet->glacier.physics;
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  const double fixed = ice_fixed_at(&sheet->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v);
  if (!isnan(fixed)) *thickness = fixed;
  const double bed = ice_sheet_at(sheet, ICE_FIELD_BED, v);
  const double sea = ice_sheet_at(sheet, ICE_FIELD_SEA_LEVEL, v);
  double *base = &ice_sheet_values(sheet, ICE_FIELD_BASE)[v];
  if (sheet->grounding_line_moves) {
    *base = fmax(bed, ice_floating_base(physics, *thickness, sea));
    ice_sheet_values(sheet, ICE_FIELD_OCEAN_LEVELSET)[v] =
        ice_height_above_flotation(physics, *thickness, bed, sea);
  } else if (ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) <= 0) {
    *base = ice_floating_base(physics, *thickness, sea);
  } else if (sheet->bed_moves) {
    *base = bed;
  }
  ice_sheet_values(sheet, ICE_FIELD_SURFACE)[v] = *base + *thickness;
}

/* For every face. A pinch has no width, so the ice on one side of it covers nothing on the other.
 * A triangle between three pinches needs ice at them all. */
ICE_POINTWISE void ice_find_mask(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  const ice_corners h = ice_glacier_corners(&sheet->glacier, ICE_FIELD_THICKNESS, element);
  double thickest = fmin(h.at[0], fmin(h.at[1], h.at[2]));
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    if (!sheet->is_pinch[element.node[i]]) thickest = fmax(thickest, h.at[i]);
  sheet->glacier.ice_mask[face] = sheet->in_extent[face] && thickest >= sheet->thinnest &&
                                  !(sheet->is_iceberg && sheet->is_iceberg[face]);
}

/* For each owned vertex. */
ICE_POINTWISE void ice_gather_load(const ice_sheet *sheet, ice_local v) {
  const ice_glacier *glacier = &sheet->glacier;
  ice_vec2 load = {0, 0};
  int n_icy = 0;
  bool has_drag = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    n_icy++;
    has_drag = has_drag || ice_element_has_drag(glacier, element);
    load = ice_vec2_add(load, ice_driving_force(glacier, element, shape));
    for (int other = 1; other < 3; other++)
      if (ice_side_to(sheet->sides, k, other) & ICE_SIDE_FRONT)
        load = ice_vec2_add(load, ice_front_force(glacier, element, shape, other));
  }
  sheet->load[v] = load;
  ice_note_support(sheet, v, n_icy, has_drag);
  if (sheet->lacks_friction && n_icy && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) > 0)
    ice_atomic_max(&sheet->signals->needs_friction, 1);
}

/* Vertices without ice are at rest. */
ICE_POINTWISE ice_vertex_constraint ice_sheet_constraint(const ice_sheet *sheet, ice_local v,
                                                         bool has_ice) {
  const int32_t wall = has_ice ? ice_wall_at(sheet, v) : (int32_t)ICE_DIRICHLET;
  return ice_constraint_at(sheet->glacier.fields, v, wall, sheet->directions);
}

/* For every vertex, once the ghosts have their anchorage. */
ICE_POINTWISE void ice_find_constraint(const ice_sheet *sheet, ice_local v) {
  sheet->constraint[v] =
      ice_sheet_constraint(sheet, v, sheet->anchorage[v] != ICE_ICE_FREE).constraint;
  if (v < sheet->n_owned) ice_seek_anchor(sheet, v);
}

/* For each owned vertex: makes the job's velocity meet the boundary conditions. */
ICE_POINTWISE void ice_constrain_velocity(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  bool has_ice = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1] && !has_ice; k++)
    has_ice = sheet->glacier.ice_mask[sheet->corner[k] / 3];
  ice_vec2 *velocity = (ice_vec2 *)job->array + v;
  *velocity =
      ice_apply_constraint(ice_sheet_constraint(sheet, v, has_ice), *velocity, sheet->directions);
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
