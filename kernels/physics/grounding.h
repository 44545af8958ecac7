/* Which part of a triangle rests on the bed, and where its drag is evaluated.
 * The schemes are those of ISSM (Seroussi et al. 2014, The Cryosphere 8, 2075). */
#ifndef ICE_PHYSICS_GROUNDING_H
#define ICE_PHYSICS_GROUNDING_H

#include "physics/friction.h"

/* The grounding line cuts the corner `lone` off from the other two. It crosses the side to the
 * next corner at the share `along_next` of its length, and the other side at `along_last`. */
typedef struct {
  double grounded_fraction;
  bool is_cut, lone_is_grounded;
  int lone;
  double along_next, along_last;
} ice_cut;

/* A corner at exactly zero counts as grounded, unless none is above zero. */
ICE_POINTWISE ice_cut ice_grounding_cut(ice_corners level) {
  ice_cut cut = {0, false, false, 0, 0, 0};
  if (!(level.at[0] > 0 || level.at[1] > 0 || level.at[2] > 0)) return cut;
  const int n_grounded = (level.at[0] >= 0) + (level.at[1] >= 0) + (level.at[2] >= 0);
  cut.grounded_fraction = 1;
  if (n_grounded == 3) return cut;

  cut.is_cut = true;
  cut.lone_is_grounded = n_grounded == 1;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    if ((level.at[i] >= 0) != cut.lone_is_grounded) continue;
    cut.lone = i;
    cut.along_next = level.at[i] / (level.at[i] - level.at[(i + 1) % 3]);
    cut.along_last = level.at[i] / (level.at[i] - level.at[(i + 2) % 3]);
  }
  const double tip = cut.along_next * cut.along_last;
  cut.grounded_fraction = cut.lone_is_grounded ? tip : 1 - tip;
  return cut;
}

/* The share of a triangle's drag that acts at its three usual quadrature points. */
ICE_POINTWISE double ice_grounded_share(ice_grounding_scheme scheme, ice_corners level) {
  const double lowest = fmin(level.at[0], fmin(level.at[1], level.at[2]));
  const ice_cut cut = ice_grounding_cut(level);
  switch (scheme) {
  case ICE_SUBELEMENT_1: return cut.grounded_fraction;
  case ICE_SUBELEMENT_2: return cut.is_cut ? 0 : cut.grounded_fraction;
  case ICE_WHOLE_ELEMENTS: return cut.grounded_fraction >= 0.99999999;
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

typedef struct {
  ice_corners point;
  double share; /* of the triangle's area */
} ice_piece_point;

ICE_POINTWISE int ice_cut_point_count(ice_cut cut) { return cut.lone_is_grounded ? 3 : 6; }

/* Quadrature point k of the grounded pieces. Let A be the lone corner, B and C the next two, and
 * P and Q the crossings on AB and AC. The pieces are APQ, or else PCQ and PBC. */
ICE_POINTWISE ice_piece_point ice_cut_point(ice_cut cut, int k) {
  const double f = cut.along_next, h = cut.along_last;
  const ice_corners w = ice_quadrature_point(k % 3);
  double b, c, share; /* the weights of B and C */
  if (cut.lone_is_grounded) {
    b = w.at[1] * f, c = w.at[2] * h, share = f * h;
  } else if (k < 3) {
    b = w.at[0] * f, c = w.at[1] + w.at[2] * h, share = f * (1 - h);
  } else {
    b = w.at[0] * f + w.at[1], c = w.at[2], share = 1 - f;
  }
  ice_piece_point piece;
  piece.share = share / 3;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    piece.point.at[i] = i == cut.lone ? 1 - b - c : i == (cut.lone + 1) % 3 ? b : c;
  return piece;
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

/* The share of a corner's third of a triangle that melts as floating ice does. */
ICE_POINTWISE double ice_melting_share(ice_melt_scheme scheme, ice_corners level, int corner) {
  const ice_cut cut = ice_grounding_cut(level);
  if (scheme == ICE_NO_MELT) return cut.grounded_fraction < 1e-8;
  if (scheme == ICE_FULL_MELT) return cut.grounded_fraction < 0.99999999;
  if (scheme == ICE_MELT_1 || !cut.is_cut) return 1 - cut.grounded_fraction;
  double share = 1;
  for (int k = 0; k < ice_cut_point_count(cut); k++) {
    const ice_piece_point piece = ice_cut_point(cut, k);
    share -= 3 * piece.share * piece.point.at[corner];
  }
  return fmax(share, 0.0);
}

/* Adds the drag of a triangle for which ice_drag_is_piecewise(). Few are, and which they are
 * changes as the ice moves, so this works straight from the fields. */
ICE_POINTWISE void ice_add_piecewise_drag(ice_resistance *resistance, const ice_glacier *glacier,
                                          ice_element element, ice_shape shape,
                                          ice_corner_vectors velocity) {
  const ice_cut cut =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element));
  for (int k = 0; k < ice_cut_point_count(cut); k++) {
    const ice_piece_point piece = ice_cut_point(cut, k);
    const ice_drag drag =
        ice_friction_at(glacier, element, piece.point, piece.share * shape.twice_area / 2);
    ice_add_drag(resistance, ice_element_drag_law(glacier, element), drag, piece.point, velocity);
  }
}

#endif
