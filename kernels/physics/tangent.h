/* How a triangle's resistance changes with velocity: its part of the Jacobian.
 *
 * Both laws give a stress as a power of a rate's size, times its direction. Far from the answer,
 * the plain derivative of such a law overshoots. So, after Rudi, Shih and Stadler (2020, Geochem.
 * Geophys. Geosyst. 21), one of the two directions in it is replaced by an unknown of its own, the
 * dual, which each step moves along with the velocity. As the steps vanish the two directions
 * agree, and the derivative is exact. */
#ifndef ICE_PHYSICS_TANGENT_H
#define ICE_PHYSICS_TANGENT_H

#include "physics/element.h"

/* A force for each velocity [N s m^-1]. In xy, the force is in x and the velocity in y. */
typedef struct {
  double xx, xy, yx, yy;
} ice_coupling;

/* The matrix is symmetric, and a steady drift strains nothing, so this much fixes it. */
typedef struct {
  ice_coupling to_next[3]; /* the force at each corner, by the velocity of the next */
  ice_tensor drag[3];      /* the force at each corner, by one velocity of all three */
  double skew[3]; /* what only vertical shear adds to that in xy, and takes from it in yx */
} ice_tangent;

ICE_POINTWISE ice_coupling ice_row_sum(const ice_tangent *tangent, int i) {
  const ice_tensor drag = tangent->drag[i];
  const ice_coupling sum = {drag.xx, drag.xy + tangent->skew[i], drag.xy - tangent->skew[i],
                            drag.yy};
  return sum;
}

/* The velocities that a tangent is taken at. */
typedef struct {
  ice_corner_vectors now, before; /* the last step */
  bool is_first; /* there was none, so the duals stay zero, which gives Picard's matrix */
} ice_iterates;

ICE_POINTWISE ice_tensor ice_tensor_blend(double a, ice_tensor first, double b, ice_tensor second) {
  const ice_tensor sum = {a * first.xx + b * second.xx, a * first.yy + b * second.yy,
                          a * first.xy + b * second.xy};
  return sum;
}

/* The product for which a strain rate times itself is the square of the effective rate. */
ICE_POINTWISE double ice_rate_product(ice_tensor a, ice_tensor b) {
  return a.xx * b.xx + a.yy * b.yy + 0.5 * (a.xx * b.yy + a.yy * b.xx) + a.xy * b.xy;
}

/* A dual becomes `of_now` times the rate plus `of_dual` times itself, which is the direction that
 * the last step predicts, to first order. `before` is the square of the rate before that step, and
 * `overlap` its product with the rate now. */
typedef struct {
  double of_now, of_dual;
} ice_prediction;

ICE_POINTWISE ice_prediction ice_predict(double before, double overlap, double floor) {
  const double inverse = 1 / sqrt(before + floor * floor);
  const ice_prediction prediction = {inverse, (before - overlap) * inverse * inverse};
  return prediction;
}

/* A dual no longer than 1 keeps the matrix positive definite. */
ICE_POINTWISE double ice_shortening(double length_squared) {
  return length_squared > 1 ? 1 / sqrt(length_squared) : 1;
}

ICE_POINTWISE ice_tensor ice_next_stress_dual(ice_tensor dual, ice_tensor before, ice_tensor now,
                                              double floor) {
  const ice_prediction p =
      ice_predict(ice_rate_product(before, before), ice_rate_product(before, now), floor);
  dual = ice_tensor_blend(p.of_now, now, p.of_dual, dual);
  const double scale = ice_shortening(ice_rate_product(dual, dual));
  const ice_tensor next = {scale * dual.xx, scale * dual.yy, scale * dual.xy};
  return next;
}

ICE_POINTWISE ice_vec2 ice_next_drag_dual(ice_vec2 dual, ice_vec2 before, ice_vec2 now,
                                          double floor) {
  const ice_prediction p = ice_predict(before.x * before.x + before.y * before.y,
                                       before.x * now.x + before.y * now.y, floor);
  const double x = p.of_now * now.x + p.of_dual * dual.x, y = p.of_now * now.y + p.of_dual * dual.y;
  const double scale = ice_shortening(x * x + y * y);
  const ice_vec2 next = {scale * x, scale * y};
  return next;
}

/* The force at corner i by the velocity of the next, at a fixed viscosity with a weight of 1. */
ICE_POINTWISE ice_coupling ice_viscous_coupling(ice_shape shape, int i) {
  const ice_corner_vectors g = shape.gradient;
  const int j = (i + 1) % 3;
  const double xx = g.x.at[i] * g.x.at[j], xy = g.x.at[i] * g.y.at[j];
  const double yx = g.y.at[i] * g.x.at[j], yy = g.y.at[i] * g.y.at[j];
  const ice_coupling coupling = {2 * xx + 0.5 * yy, xy + 0.5 * yx, yx + 0.5 * xy,
                                 2 * yy + 0.5 * xx};
  return coupling;
}

/* Moves the dual on. The other arguments are those of ice_membrane_resistance(). A law that
 * stiffens does not overshoot, so it takes no notice of the step. */
ICE_POINTWISE ice_tangent ice_membrane_tangent(ice_shape shape, const ice_iterates *velocity,
                                               double stiffness, ice_exponent n, double floor,
                                               ice_tensor *dual) {
  const ice_tensor rate = ice_scaled_strain_rate(shape, velocity->now);
  const double slope = ice_exponent_inverse(n), scaled_floor = floor * shape.twice_area;
  if (!velocity->is_first || slope > 1)
    *dual = ice_next_stress_dual(*dual,
                                 slope > 1 ? rate : ice_scaled_strain_rate(shape, velocity->before),
                                 rate, scaled_floor);
  const double size_squared = ice_effective_rate_squared(rate, scaled_floor);
  const double weight = stiffness * ice_power_law_ratio(size_squared, n);
  const ice_corner_vectors f =
      ice_membrane_forces(shape, rate, 0.25 * (1 - slope) / sqrt(size_squared));
  const ice_corner_vectors s = ice_membrane_forces(shape, *dual, 1);

  ice_tangent tangent;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3;
    const ice_coupling viscous = ice_viscous_coupling(shape, i);
    const ice_coupling coupling = {
        weight * (viscous.xx - s.x.at[i] * f.x.at[j] - f.x.at[i] * s.x.at[j]),
        weight * (viscous.xy - s.x.at[i] * f.y.at[j] - f.x.at[i] * s.y.at[j]),
        weight * (viscous.yx - s.y.at[i] * f.x.at[j] - f.y.at[i] * s.x.at[j]),
        weight * (viscous.yy - s.y.at[i] * f.y.at[j] - f.y.at[i] * s.y.at[j])};
    const ice_tensor none = {0, 0, 0};
    tangent.to_next[i] = coupling;
    tangent.drag[i] = none;
    tangent.skew[i] = 0;
  }
  return tangent;
}

ICE_POINTWISE bool ice_drag_is_linear(ice_drag_law law) {
  return law.form == ICE_DRAG_POWER && law.m.kind == ICE_EXPONENT_ONE;
}

/* A drag of `beta` times the velocity at a point, by that velocity, if it follows the power `slope`
 * of the speed [N s m^-1]. Moves the dual on. */
ICE_POINTWISE ice_tensor ice_softened_drag(double beta, double slope, double floor,
                                           ice_corners point, const ice_iterates *velocity,
                                           ice_vec2 *dual) {
  const ice_vec2 u = ice_vector_at(velocity->now, point);
  if (!velocity->is_first || slope > 1)
    *dual =
        ice_next_drag_dual(*dual, slope > 1 ? u : ice_vector_at(velocity->before, point), u, floor);
  const double softening = beta * (1 - slope) / ice_floored_speed(u, floor);
  const ice_tensor tangent = {beta - softening * dual->x * u.x, beta - softening * dual->y * u.y,
                              -softening * 0.5 * (dual->x * u.y + dual->y * u.x)};
  return tangent;
}

ICE_POINTWISE void ice_add_point_coupling(ice_tangent *tangent, ice_tensor at_point,
                                          ice_corners point) {
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const double share = point.at[i] * point.at[(i + 1) % 3];
    tangent->to_next[i].xx += share * at_point.xx;
    tangent->to_next[i].xy += share * at_point.xy;
    tangent->to_next[i].yx += share * at_point.xy;
    tangent->to_next[i].yy += share * at_point.yy;
    tangent->drag[i] = ice_tensor_blend(1, tangent->drag[i], point.at[i], at_point);
  }
}

/* Moves the dual on, unless drag is linear. */
ICE_POINTWISE void ice_add_drag_tangent(ice_tangent *tangent, ice_drag_law law, ice_drag drag,
                                        ice_corners point, const ice_iterates *velocity,
                                        ice_vec2 *dual) {
  const ice_vec2 u = ice_vector_at(velocity->now, point);
  const double speed_squared = u.x * u.x + u.y * u.y + law.speed_floor * law.speed_floor;
  const double beta = ice_drag_coefficient(law, drag, speed_squared);
  ice_tensor at_point = {beta, beta, 0};
  if (!ice_drag_is_linear(law))
    at_point = ice_softened_drag(beta, ice_drag_slope(law, drag, speed_squared), law.speed_floor,
                                 point, velocity, dual);
  ice_add_point_coupling(tangent, at_point, point);
}

/* The counterpart of ice_add_piecewise_drag(). These points keep no duals, so each starts from
 * zero. */
ICE_POINTWISE void ice_add_piecewise_tangent(ice_tangent *tangent, const ice_glacier *glacier,
                                             ice_element element, ice_shape shape,
                                             const ice_iterates *velocity) {
  const ice_cut cut =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element));
  const double area = ice_element_weight(glacier, element) * shape.twice_area / 2;
  for (int k = 0; k < ice_cut_point_count(cut); k++) {
    const ice_piece_point piece = ice_cut_point(cut, k);
    const ice_drag drag = ice_friction_at(glacier, element, piece.point, piece.share * area);
    ice_vec2 dual = {0, 0};
    ice_add_drag_tangent(tangent, ice_element_drag_law(glacier, element), drag, piece.point,
                         velocity, &dual);
  }
}

#endif
