/* Calving by criteria. Each is positive where the ice must go, and the front is cut back to where
 * it is zero. The loops run in this order, with a flood of `reach` after the first. */
#ifndef ICE_FRONT_CRITERIA_H
#define ICE_FRONT_CRITERIA_H

#include "front/front.h"

typedef enum {
  ICE_OPEN_WATER, /* where ice has melted or thinned away, or has gone as an iceberg */
  ICE_TOO_THIN,
  ICE_NEAR_FLOTATION,
  ICE_BY_LAW,
  ICE_MASKED,
  ICE_CRITERIA
} ice_criterion;

ICE_POINTWISE bool ice_has_criterion(const ice_front *front, int criterion) {
  const ice_glacier *glacier = &front->transport.sheet.glacier;
  if (criterion == ICE_OPEN_WATER || !front->applies_criteria) return criterion == ICE_OPEN_WATER;
  if (criterion == ICE_BY_LAW)
    return ice_calving_form_of(glacier->physics.calving_law) == ICE_CALVES_BY_CRITERION;
  return glacier
             ->fields[criterion == ICE_TOO_THIN         ? ICE_FIELD_CALVING_THICKNESS
                      : criterion == ICE_NEAR_FLOTATION ? ICE_FIELD_FLOTATION_FRACTION
                                                        : ICE_FIELD_CALVING_MASK]
             .location != ICE_ABSENT;
}

/* At corner i of a triangle. */
ICE_POINTWISE double ice_criterion_at(const ice_front *front, int criterion, ice_element element,
                                      int i) {
  const ice_sheet *sheet = &front->transport.sheet;
  const ice_physics *physics = &sheet->glacier.physics;
  const ice_local v = element.node[i];
  const double thickness = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v);
  const ice_corners corner = {{i == 0 ? 1.0 : 0.0, i == 1 ? 1.0 : 0.0, i == 2 ? 1.0 : 0.0}};
  switch (criterion) {
  case ICE_OPEN_WATER: {
    const double film = physics->min_thickness; /* that the deck keeps, however thin */
    const double least = film > 0 ? fmin(film, sheet->thinnest) : sheet->thinnest;
    return front->from[v] < 0 ? least - thickness : -fmax(thickness, least);
  }
  case ICE_TOO_THIN: return ice_sheet_at(sheet, ICE_FIELD_CALVING_THICKNESS, v) - thickness;
  case ICE_NEAR_FLOTATION:
    return (1 + ice_sheet_at(sheet, ICE_FIELD_FLOTATION_FRACTION, v)) * physics->water_density /
               physics->ice_density * ice_water_depth(sheet, v) -
           thickness;
  case ICE_BY_LAW: return ice_calving_at(ice_calving_point_at(front, element, corner));
  default: return ice_sheet_at(sheet, ICE_FIELD_CALVING_MASK, v);
  }
}

/* The bit 1 << criterion of each that an owned vertex meets. */
ICE_POINTWISE int ice_criteria_met(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  bool may_meet = ice_is_bare(sheet, v) || front->from[v] >= 0;
  ICE_UNROLL
  for (int criterion = ICE_TOO_THIN; criterion < ICE_CRITERIA; criterion++)
    may_meet |= ice_has_criterion(front, criterion);
  if (!may_meet || !ice_can_calve(sheet, v)) return 0;
  const ice_element element = ice_element_from(sheet, sheet->corner_start[v]);
  int met = 0;
  for (int criterion = 0; criterion < ICE_CRITERIA; criterion++)
    if (ice_has_criterion(front, criterion) && ice_criterion_at(front, criterion, element, 0) > 0)
      met |= 1 << criterion;
  return met;
}

/* Whether an owned vertex meets a criterion that reads its thickness, or is within a little of
 * that. */
ICE_POINTWISE bool ice_nearly_calves(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  const double margin = 0.03 * ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v);
  const ice_element element = ice_element_from(sheet, sheet->corner_start[v]);
  bool is_near = false;
  for (int criterion = ICE_TOO_THIN; criterion <= ICE_BY_LAW; criterion++)
    is_near |= ice_has_criterion(front, criterion) &&
               ice_criterion_at(front, criterion, element, 0) > -margin;
  return is_near && ice_can_calve(sheet, v);
}

/* Ice calves from a front, and on through whatever else must go. Thin ice also does where the ocean
 * gets under it, and masked ice anywhere. */
ICE_POINTWISE int32_t ice_reach_at(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  if (front->from[v] >= 0) return ice_can_calve(sheet, v) ? ICE_OCEAN : ICE_DRY;
  const int met = ice_criteria_met(front, v);
  if (!met) return ICE_DRY;
  bool is_reached = met & 1 << ICE_MASKED || ice_lies(sheet, v, ICE_ON_FRONT_EDGE) ||
                    (met != 1 << ICE_OPEN_WATER && ice_is_beside_contour(sheet, front->from, v));
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    is_reached |= met & ~(1 << ICE_BY_LAW) && ice_touches_ocean(sheet, ice_element_from(sheet, k));
  return is_reached ? ICE_OCEAN : met & 1 << ICE_OPEN_WATER ? ICE_DRY : ICE_ENCLOSED;
}

/* The mask at an owned vertex. A zero with nothing negative beside it is a flag, and not where the
 * front lies, which then goes halfway. */
ICE_POINTWISE double ice_mask_as_level(const ice_sheet *sheet, ice_local v) {
  const double own = ice_sheet_at(sheet, ICE_FIELD_CALVING_MASK, v);
  double least = 0, most = 0;
  for (ice_local k = sheet->corner_start[v]; own == 0 && k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const double there =
          ice_sheet_at(sheet, ICE_FIELD_CALVING_MASK, ice_element_from(sheet, k).node[other]);
      least = fmin(least, there), most = fmax(most, there);
    }
  return least < 0 ? own : own - most;
}

/* For every vertex. `from` is the level set, and `to` gets the mask. */
ICE_POINTWISE void ice_mark_for_calving(const ice_front *front, ice_local v) {
  front->departed[v] = front->from[v];
  if (v >= front->transport.sheet.n_owned) return;
  front->reach[v] = ice_reach_at(front, v);
  if (ice_has_criterion(front, ICE_MASKED))
    front->to[v] = ice_mask_as_level(&front->transport.sheet, v);
}

/* For every face, once calving has spread: no vertex that it has come near is quiet. */
ICE_POINTWISE void ice_stir_by_calving(const ice_front *front, ice_local face) {
  const ice_sheet *sheet = &front->transport.sheet;
  const ice_element element = ice_sheet_element(sheet, face);
  if ((front->reach[element.node[0]] | front->reach[element.node[1]] |
       front->reach[element.node[2]]) >= ICE_OCEAN)
    ice_stir(sheet, element);
}

/* A bare coast has a contour too. Each step restores that, so cutting it would lose ice forever. */
ICE_POINTWISE bool ice_may_be_cut(const ice_front *front, int criterion, ice_element element) {
  const ice_sheet *sheet = &front->transport.sheet;
  for (int i = 0; i < 3; i++) {
    const ice_local v = element.node[i];
    if (front->from[v] < 0 &&
        (criterion == ICE_OPEN_WATER || (!ice_is_bare(sheet, v) && !ice_is_rock_wall(sheet, v))))
      return true;
  }
  return false;
}

/* How far an owned vertex lies beyond where a criterion puts the front, or -ICE_FAR [m]. */
ICE_POINTWISE double ice_distance_by_criterion(const ice_front *front, int criterion, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  double own = -1, slope = 0, twice_area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_may_be_cut(front, criterion, element)) continue;
    ice_corners value;
    for (int i = 0; i < 3; i++) {
      const ice_local node = element.node[i];
      value.at[i] = criterion == ICE_MASKED ? front->scratch[0][node]
                                            : ice_criterion_at(front, criterion, element, i);
      if (criterion != ICE_MASKED && front->reach[node] < ICE_OCEAN)
        value.at[i] = -fabs(value.at[i]);
    }
    own = value.at[0];
    if (((value.at[0] > 0) + (value.at[1] > 0) + (value.at[2] > 0)) % 3 == 0) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_vec2 gradient = ice_scaled_gradient(shape, value);
    slope += hypot(gradient.x, gradient.y);
    twice_area += shape.twice_area;
  }
  if (slope == 0 && own <= 0) return -ICE_FAR;
  const double most = 2 * ice_spacing_at(sheet, v);
  if (own == 0) return -1e-9 * most; /* it stays, whereas a level of 0 is beyond the front */
  return slope == 0 ? most : fmin(fmax(own * twice_area / slope, -most), most);
}

/* For each owned vertex. `from` is the level set as it was, and the first scratch array the mask.
 */
ICE_POINTWISE void ice_cut_levelset(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  if (ice_is_quiet(sheet, v)) return;
  bool is_near = front->reach[v] >= ICE_OCEAN, has_ice = front->from[v] < 0;
  double to_ice = ICE_FAR; /* that stays, and so the furthest that the front can be */
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      is_near |= front->reach[node] >= ICE_OCEAN;
      has_ice |= front->from[node] < 0;
      if (front->from[node] < 0 && front->reach[node] < ICE_OCEAN)
        to_ice = fmin(to_ice, ice_distance(sheet->position[v], sheet->position[node]));
    }
  if (!is_near || !has_ice) return;
  double level = front->from[v];
  for (int criterion = 0; criterion < ICE_CRITERIA; criterion++)
    if (ice_has_criterion(front, criterion))
      level = fmax(level, fmin(ice_distance_by_criterion(front, criterion, v), to_ice));
  if (!ice_can_calve(sheet, v)) level = fmax(front->from[v], fmin(level, -ice_hair(sheet, v)));
  ice_levelset_of(sheet)[v] = level;
}

/* Empties an owned vertex beyond the front that stands for no ice behind it. Beside a wall, a
 * glacier that has gone leaves it to stand for the snow on the rock. */
ICE_POINTWISE void ice_clear_if_stranded(const ice_sheet *sheet, ice_local v) {
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  if (*thickness == 0 || !ice_is_beyond_front(sheet, v) || !isnan(ice_pinned_thickness(sheet, v)))
    return;
  const double behind = ice_thickness_behind(sheet, v);
  if (behind < ICE_WALL_COVER * *thickness) *thickness = behind;
}

/* For each owned vertex: books what the change of the level set has taken. */
ICE_POINTWISE void ice_book_cut(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  const double *level = ice_levelset_of(sheet);
  if (ice_is_quiet(sheet, v)) return;
  const double before = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v);
  if (before == 0 ||
      (level[v] < 0 && front->departed[v] < 0 && !ice_is_beside_contour(sheet, level, v) &&
       !ice_is_beside_contour(sheet, front->departed, v)))
    return;
  if (sheet->front_moves) ice_clear_if_stranded(sheet, v);
  const double area = ice_area_within(sheet, level, v),
               cut = (ice_area_within(sheet, front->departed, v) - area) * before,
               stranded = area * (before - ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
  /* What a step has left stranded along a coast goes the way of the front that left it. */
  double melted = 0;
  if (front->applies_criteria && front->has_rate && front->rim_ablation[v].melt > 0)
    melted = stranded * front->rim_ablation[v].melt / front->rim_ablation[v].total;
  ice_book_at_front(sheet, ICE_BUDGET_FRONTAL_MELT, v, melted);
  ice_book_at_front(sheet, ICE_BUDGET_FRONT, v, cut + stranded - melted);
}

#endif
