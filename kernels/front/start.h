/* The level set that a front starts from: a distance, which agrees with the thickness. The loops
 * run in this order, with the sweeps of front/motion.h before the last. */
#ifndef ICE_FRONT_START_H
#define ICE_FRONT_START_H

#include "front/criteria.h"

/* A hollow that the ocean cannot reach counts as land if snow falls there. */
ICE_POINTWISE bool ice_is_open_water(const ice_sheet *sheet, ice_local v) {
  return ice_is_bare(sheet, v) && ice_can_calve(sheet, v) &&
         (ice_is_ocean(sheet, v) || ice_sheet_at(sheet, ICE_FIELD_SURFACE_MASS_BALANCE, v) <= 0);
}

/* For each owned vertex: sets `to` to -1 behind the front, and to 1 beyond it. */
ICE_POINTWISE void ice_choose_side(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  const double *level = ice_levelset_of(sheet);
  const bool is_beyond = level[v] < 0 ? front->is_new && ice_is_open_water(sheet, v)
                                      : !front->obeys_thickness || ice_is_bare(sheet, v) ||
                                            ice_is_beside_contour(sheet, level, v);
  front->to[v] = is_beyond ? 1 : -1;
}

/* For each owned vertex, with the sides in `from`. The seaward rim has a thickness anyway, so it is
 * ice only where new ice has been put beyond it. */
ICE_POINTWISE void ice_join_new_ice(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  bool is_joined = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      is_joined |= front->from[node] < 0 && ice_levelset_of(sheet)[node] >= 0;
    }
  front->to[v] = is_joined && !ice_is_bare(sheet, v) ? -1 : front->from[v];
}

/* A value at an owned vertex, over its mean slope in the triangles that its contour cuts. */
ICE_POINTWISE double ice_as_distance(const ice_sheet *sheet, const double *values, ice_local v) {
  double slope = 0, twice_area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_contour_cut(ice_node_corners(values, element)).is_cut) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_vec2 gradient = ice_scaled_gradient(shape, ice_node_corners(values, element));
    slope += hypot(gradient.x, gradient.y);
    twice_area += shape.twice_area;
  }
  return values[v] * twice_area / slope;
}

/* For each owned vertex, with the sides in `from`. Where one has changed, the front goes halfway
 * between the vertices. */
ICE_POINTWISE void ice_place_front(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  const double *level = ice_levelset_of(sheet), *side = front->from;
  bool has_changed = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int i = 0; i < 3; i++) {
      const ice_local node = ice_element_from(sheet, k).node[i];
      has_changed |= (side[node] < 0) != (level[node] < 0);
    }
  const bool is_on_rim = ice_is_beside_contour(sheet, side, v);
  const bool needs_scale = front->is_new && sheet->front_moves;
  double placed = !is_on_rim    ? side[v] * ICE_FAR
                  : has_changed ? ice_as_distance(sheet, side, v)
                  : needs_scale ? ice_as_distance(sheet, level, v)
                                : level[v];
  const bool is_at_edge = side[v] < 0 && ice_stays_beyond_front(front, v);
  if (is_at_edge) placed = ice_hair(sheet, v);
  front->is_placed[v] = is_on_rim || is_at_edge;
  front->to[v] = placed;
  /* Land will be behind the front, but what a given level set leaves out there is no ice. */
  if (needs_scale && !front->obeys_thickness && level[v] >= 0 && ice_water_depth(sheet, v) <= 0)
    ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v] = 0;
}

/* For each owned vertex, in time: the seaward rim carries a full thickness, and the sea none. */
ICE_POINTWISE void ice_fill_rim(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  if (sheet->front_moves) ice_clear_if_stranded(sheet, v);
  if (front->is_new && ice_is_beyond_front(sheet, v) && ice_is_bare(sheet, v) &&
      ice_water_depth(sheet, v) > 0)
    ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v] = ice_thickness_behind(sheet, v);
}

#endif
