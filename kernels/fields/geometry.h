/* From a thickness to the stress balance that goes with it. The loops run in this order. */
#ifndef ICE_FIELDS_GEOMETRY_H
#define ICE_FIELDS_GEOMETRY_H

#include "fields/icebergs.h"
#include "fields/walls.h"
#include "physics/load.h"

/* What an owned vertex is about to gain by taking its fixed thickness [m^3]. */
ICE_POINTWISE double ice_gain_by_fixing(const ice_sheet *sheet, ice_local v) {
  const double fixed = ice_pinned_thickness(sheet, v);
  if (isnan(fixed)) return 0;
  return ice_cell_area(sheet, v) * (fixed - ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
}

/* For every vertex: puts the ice afloat or on its bed. */
ICE_POINTWISE void ice_apply_flotation(const ice_sheet *sheet, ice_local v) {
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  const double fixed = ice_pinned_thickness(sheet, v);
  if (!isnan(fixed)) *thickness = fixed;
  const ice_column_geometry column = ice_column_at(sheet, v, *thickness);
  ice_sheet_values(sheet, ICE_FIELD_BASE)[v] = column.base;
  ice_sheet_values(sheet, ICE_FIELD_SURFACE)[v] = column.surface;
  if (sheet->grounding_line_moves)
    ice_sheet_values(sheet, ICE_FIELD_OCEAN_LEVELSET)[v] = column.ocean_level;
}

/* A pinch has no width, so the ice on one side of it covers nothing on the other. A triangle
 * between three pinches needs ice at them all. */
ICE_POINTWISE bool ice_is_covered(const ice_sheet *sheet, ice_element element) {
  const ice_corners h = ice_field_corners(&sheet->glacier.fields[ICE_FIELD_THICKNESS], element);
  double thickest = fmin(h.at[0], fmin(h.at[1], h.at[2]));
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    if (!ice_lies(sheet, element.node[i], ICE_AT_PINCH)) thickest = fmax(thickest, h.at[i]);
  return thickest >= sheet->thinnest;
}

/* For every face, once the vertices have their stand-ins. */
ICE_POINTWISE void ice_find_mask(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  const int n_beyond = sheet->has_front ? ice_corners_beyond_front(sheet, element) : 0;
  if (sheet->has_front) sheet->in_extent[face] = n_beyond < 3;
  const bool has_ice = n_beyond ? ice_carries_ice(sheet, element.node[0]) ||
                                      ice_carries_ice(sheet, element.node[1]) ||
                                      ice_carries_ice(sheet, element.node[2])
                                : sheet->in_extent[face] && ice_is_covered(sheet, element);
  sheet->glacier.ice_mask[face] = has_ice && !(sheet->is_iceberg && sheet->is_iceberg[face]);
  if (sheet->glacier.stand_ins)
    sheet->glacier.reads_stand_ins[face] = has_ice && ice_needs_stand_ins(sheet, element);
}

/* Whether a sharp front crosses the cell of an owned vertex. */
ICE_POINTWISE bool ice_is_on_rim(const ice_sheet *sheet, ice_local v) {
  for (ice_local k = sheet->corner_start[v]; sheet->has_front && k < sheet->corner_start[v + 1];
       k++)
    if (ice_corners_beyond_front(sheet, ice_element_from(sheet, k)) % 3) return true;
  return false;
}

/* The load of the triangle of entry `k` on its first corner [N]. At a sharp front, each triangle
 * pushes on all its sides by its weight. Between two triangles that leaves the pressure on the step
 * in weight, and so a front's whole force, spread over the triangles that it cuts. */
ICE_POINTWISE ice_vec2 ice_corner_load(const ice_sheet *sheet, ice_local k, ice_element element,
                                       bool is_on_rim) {
  const ice_glacier *glacier = &sheet->glacier;
  const ice_shape shape = ice_sheet_shape(sheet, element);
  const ice_corners thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element),
                    surface = ice_glacier_corners(glacier, ICE_FIELD_SURFACE, element);
  ice_vec2 load =
      ice_driving_force(&glacier->physics, shape, thickness,
                        sheet->as_issm ? surface : ice_driving_surface(thickness, surface));
  for (int other = 1; other < 3; other++) {
    const int side = ice_side_to(sheet->sides, k, other);
    if (side & ICE_SIDE_FRONT ||
        (is_on_rim && (!(side & ICE_SIDE_OUTER) || ice_side_is_seaward(sheet, element, other))))
      load = ice_vec2_add(load, ice_front_force(glacier, element, shape, other));
  }
  const double weight = is_on_rim ? ice_element_weight(glacier, element) : 1;
  load.x *= weight, load.y *= weight;
  return load;
}

/* Tells the host of the edges that it has yet to provide for. */
ICE_POINTWISE void ice_signal_edges(const ice_sheet *sheet, ice_local v) {
  if (!sheet->glacier.stand_ins && ice_stand_in_at(sheet, v).kind == ICE_ROCK_WALL)
    ice_atomic_max(&sheet->signals->has_walls, 1);
  if (ice_is_bare(sheet, v) && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) < 0 &&
      !ice_is_beyond_front(sheet, v))
    ice_atomic_max(&sheet->signals->bare_water, ice_is_ocean(sheet, v) ? ICE_OCEAN : ICE_ENCLOSED);
}

/* For each owned vertex. */
ICE_POINTWISE void ice_gather_load(const ice_sheet *sheet, ice_local v) {
  const ice_glacier *glacier = &sheet->glacier;
  const bool is_on_rim = ice_is_on_rim(sheet, v);
  ice_vec2 load = {0, 0};
  int n_icy = 0;
  bool has_drag = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(glacier, element)) continue;
    n_icy++;
    has_drag = has_drag || ice_element_has_drag(glacier, element);
    load = ice_vec2_add(load, ice_corner_load(sheet, k, element, is_on_rim));
  }
  sheet->load[v] = load;
  ice_note_support(sheet, v, n_icy, has_drag);
  ice_signal_edges(sheet, v);
  if (sheet->lacks_friction && n_icy && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) > 0 &&
      !ice_is_rock_wall(sheet, v))
    ice_atomic_max(&sheet->signals->needs_friction, 1);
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
