/* How the zero contour of a level set, a grounding line or a front, cuts a triangle. */
#ifndef ICE_PHYSICS_CONTOUR_H
#define ICE_PHYSICS_CONTOUR_H

#include "physics/triangle.h"

#include <math.h>

/* The contour cuts the corner `lone` off from the other two. It crosses the side to the next corner
 * at the share `along_next` of its length, and the other side at `along_last`. */
typedef struct {
  double positive_share; /* of the area */
  bool is_cut, lone_is_positive;
  int lone;
  double along_next, along_last;
} ice_cut;

/* A corner at exactly zero counts as positive. */
ICE_POINTWISE ice_cut ice_contour_cut(ice_corners level) {
  const int n_positive = (level.at[0] >= 0) + (level.at[1] >= 0) + (level.at[2] >= 0);
  ice_cut cut = {n_positive == 3 ? 1.0 : 0.0, false, false, 0, 0, 0};
  if (n_positive == 0 || n_positive == 3) return cut;

  cut.is_cut = true;
  cut.lone_is_positive = n_positive == 1;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    if ((level.at[i] >= 0) != cut.lone_is_positive) continue;
    cut.lone = i;
    cut.along_next = level.at[i] / (level.at[i] - level.at[(i + 1) % 3]);
    cut.along_last = level.at[i] / (level.at[i] - level.at[(i + 2) % 3]);
  }
  const double tip = cut.along_next * cut.along_last;
  cut.positive_share = cut.lone_is_positive ? tip : 1 - tip;
  return cut;
}

/* The point with these weights of the two corners that follow the lone one. */
ICE_POINTWISE ice_corners ice_point_from_lone(ice_cut cut, double next, double last) {
  ice_corners point;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    point.at[i] = i == cut.lone ? 1 - next - last : i == (cut.lone + 1) % 3 ? next : last;
  return point;
}

typedef struct {
  ice_corners point;
  double share; /* of the triangle's area */
} ice_piece_point;

ICE_POINTWISE int ice_cut_point_count(ice_cut cut) { return cut.lone_is_positive ? 3 : 6; }

/* Quadrature point k of the positive pieces. Let A be the lone corner, B and C the next two, and
 * P and Q the crossings on AB and AC. The pieces are APQ, or else PCQ and PBC. */
ICE_POINTWISE ice_piece_point ice_cut_point(ice_cut cut, int k) {
  const double f = cut.along_next, h = cut.along_last;
  const ice_corners w = ice_quadrature_point(k % 3);
  double b, c, share; /* the weights of B and C */
  if (cut.lone_is_positive) {
    b = w.at[1] * f, c = w.at[2] * h, share = f * h;
  } else if (k < 3) {
    b = w.at[0] * f, c = w.at[1] + w.at[2] * h, share = f * (1 - h);
  } else {
    b = w.at[0] * f + w.at[1], c = w.at[2], share = 1 - f;
  }
  const ice_piece_point piece = {ice_point_from_lone(cut, b, c), share / 3};
  return piece;
}

/* The share of the integral of the first corner's basis function that lies on the negative side. */
ICE_POINTWISE double ice_negative_share_of_corner(ice_cut cut) {
  if (!cut.is_cut) return 1 - cut.positive_share;
  const double f = cut.along_next, h = cut.along_last;
  const double of_tip = f * h * 3 * ice_point_from_lone(cut, f / 3, h / 3).at[0];
  return cut.lone_is_positive ? fmax(1 - of_tip, 0.0) : of_tip;
}

/* The piece of the contour in a triangle that it cuts. */
typedef struct {
  ice_corners middle;
  double length; /* [m] */
} ice_segment;

ICE_POINTWISE ice_segment ice_cut_segment(ice_cut cut, ice_corner_vectors position) {
  const ice_corners from = ice_point_from_lone(cut, cut.along_next, 0),
                    to = ice_point_from_lone(cut, 0, cut.along_last);
  const double b = to.at[1] - from.at[1], c = to.at[2] - from.at[2];
  const ice_corners x = position.x, y = position.y;
  const ice_segment segment = {ice_point_from_lone(cut, cut.along_next / 2, cut.along_last / 2),
                               hypot(b * (x.at[1] - x.at[0]) + c * (x.at[2] - x.at[0]),
                                     b * (y.at[1] - y.at[0]) + c * (y.at[2] - y.at[0]))};
  return segment;
}

/* The unit vector up the slope of a level set; zero where that is flat. */
ICE_POINTWISE ice_vec2 ice_contour_normal(ice_shape shape, ice_corners level) {
  const ice_vec2 slope = ice_scaled_gradient(shape, level);
  const double size = hypot(slope.x, slope.y);
  const ice_vec2 normal = {size > 0 ? slope.x / size : 0, size > 0 ? slope.y / size : 0};
  return normal;
}

#endif
