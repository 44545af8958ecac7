/* Which part of a triangle rests on the bed, and where its drag is evaluated.
 * The schemes are those of ISSM (Seroussi et al. 2014, The Cryosphere 8, 2075). */
#ifndef ICE_PHYSICS_GROUNDING_H
#define ICE_PHYSICS_GROUNDING_H

#include "physics/friction.h"

/* A corner at exactly zero counts as grounded, unless none is above zero. */
ICE_POINTWISE ice_cut ice_grounding_cut(ice_corners level) {
  const ice_cut afloat = {0, false, false, 0, 0, 0};
  return level.at[0] > 0 || level.at[1] > 0 || level.at[2] > 0 ? ice_contour_cut(level) : afloat;
}

/* The share of a triangle's drag that acts at its three usual quadrature points. */
ICE_POINTWISE double ice_grounded_share(ice_grounding_scheme scheme, ice_corners level) {
  const double lowest = ice_least(level);
  const ice_cut cut = ice_grounding_cut(level);
  switch (scheme) {
  case ICE_SUBELEMENT_1: return cut.positive_share;
  case ICE_SUBELEMENT_2: return cut.is_cut ? 0 : cut.positive_share;
  case ICE_WHOLE_ELEMENTS: return cut.positive_share >= 0.99999999;
  case ICE_GROUNDED_CORNERS: return lowest > 0;
  default: return lowest >= 0;
  }
}

/* Whether a triangle's drag acts on pieces of it instead. */
ICE_POINTWISE bool ice_drag_is_piecewise(const ice_glacier *glacier, ice_element element) {
  return glacier->physics.grounding == ICE_SUBELEMENT_2 &&
         ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element))
             .is_cut &&
         ice_element_has_ice(glacier, element);
}

/* The quadrature of a triangle's drag, be it on the usual points or on pieces. */
typedef struct {
  int count;
  double area; /* that their shares are of [m^2] */
  bool is_piecewise;
  ice_cut cut;
} ice_drag_points;

ICE_POINTWISE ice_drag_points ice_drag_points_of(const ice_glacier *glacier, ice_element element,
                                                 ice_shape shape) {
  const ice_corners level = ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element);
  ice_drag_points points = {3, ice_element_weight(glacier, element) * shape.twice_area / 2,
                            ice_drag_is_piecewise(glacier, element), ice_grounding_cut(level)};
  if (points.is_piecewise)
    points.count = ice_cut_point_count(points.cut);
  else
    points.area *= ice_grounded_share(glacier->physics.grounding, level);
  if (points.area == 0) points.count = 0;
  return points;
}

ICE_POINTWISE ice_bed_point ice_drag_point(const ice_glacier *glacier, ice_element element,
                                           ice_drag_points points, int k) {
  const ice_piece_point usual = {ice_quadrature_point(k), 1.0 / 3};
  const ice_piece_point piece = points.is_piecewise ? ice_cut_point(points.cut, k) : usual;
  return ice_bed_at(glacier, element, piece.point, piece.share * points.area);
}

ICE_POINTWISE bool ice_bed_resists(const ice_glacier *glacier, ice_element element,
                                   ice_corners point) {
  const ice_drag drag = ice_friction_at(glacier, element, point, 1);
  return drag.strength > 0 &&
         (drag.limit > 0 || ice_friction_form(glacier->physics.friction_law) != ICE_DRAG_CAPPED);
}

ICE_POINTWISE bool ice_element_has_drag(const ice_glacier *glacier, ice_element element) {
  const ice_corners level = ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element);
  if (ice_drag_is_piecewise(glacier, element)) {
    const ice_cut cut = ice_grounding_cut(level);
    for (int k = 0; k < ice_cut_point_count(cut); k++)
      if (ice_bed_resists(glacier, element, ice_cut_point(cut, k).point)) return true;
  } else if (ice_grounded_share(glacier->physics.grounding, level) > 0) {
    for (int q = 0; q < 3; q++)
      if (ice_bed_resists(glacier, element, ice_quadrature_point(q))) return true;
  }
  return false;
}

/* The share of the first corner's third of a triangle that melts as floating ice does. */
ICE_POINTWISE double ice_melting_share(ice_melt_scheme scheme, ice_corners level) {
  const ice_cut cut = ice_grounding_cut(level);
  if (scheme == ICE_NO_MELT) return cut.positive_share < 1e-8;
  if (scheme == ICE_FULL_MELT) return cut.positive_share < 0.99999999;
  return scheme == ICE_MELT_1 ? 1 - cut.positive_share : ice_negative_share_of_corner(cut);
}

/* Adds the drag of a triangle for which ice_drag_is_piecewise(). Few are, and which they are
 * changes as the ice moves, so this works straight from the fields. */
ICE_POINTWISE void ice_add_piecewise_drag(ice_resistance *resistance, const ice_glacier *glacier,
                                          ice_element element, ice_shape shape,
                                          ice_corner_vectors velocity) {
  const ice_cut cut =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element));
  const double area = ice_element_weight(glacier, element) * shape.twice_area / 2;
  for (int k = 0; k < ice_cut_point_count(cut); k++) {
    const ice_piece_point piece = ice_cut_point(cut, k);
    const ice_drag drag = ice_friction_at(glacier, element, piece.point, piece.share * area);
    ice_add_drag(resistance, ice_element_drag_law(glacier, element), drag, piece.point, velocity);
  }
}

#endif
