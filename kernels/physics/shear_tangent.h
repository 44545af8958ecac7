/* What vertical shear adds to a triangle's tangent, in place of plain drag. Stretching softens a
 * column against shear, and shear softens the membrane, so drag and stress are coupled. Each
 * product of two directions has a dual for one of them, as in physics/tangent.h. */
#ifndef ICE_PHYSICS_SHEAR_TANGENT_H
#define ICE_PHYSICS_SHEAR_TANGENT_H

#include "physics/tangent.h"

/* Sums over the columns. */
typedef struct {
  double weight, softening; /* changes to those of the membrane */
  /* The coupling at each corner, times the dual of drag, and times the direction of flow. */
  ice_corner_vectors along_dual, along_flow;
} ice_shear_sums;

ICE_POINTWISE ice_shear_sums ice_no_shear_sums(void) {
  const ice_shear_sums none = {0, 0, {{{0, 0, 0}}, {{0, 0, 0}}}, {{{0, 0, 0}}, {{0, 0, 0}}}};
  return none;
}

/* Adds a column's drag to the tangent, and the rest to the sums. Moves the dual on. */
ICE_POINTWISE void ice_add_column_tangent(ice_tangent *tangent, ice_shear_sums *sums, ice_laws laws,
                                          ice_column_flow flow, ice_strain strain,
                                          ice_corners point, const ice_iterates *velocity,
                                          ice_vec2 *dual) {
  const ice_vec2 u = ice_vector_at(velocity->now, point);
  const double floor = laws.drag.speed_floor, softening = 1 - ice_exponent_inverse(laws.n);
  ice_add_point_coupling(
      tangent, ice_softened_drag(flow.beta, ice_column_slope(flow), floor, point, velocity, dual),
      point);
  sums->weight += ice_weight_change(flow, strain);
  sums->softening +=
      softening * (flow.weight * flow.stretching * (1 + flow.shear_softening * flow.by_bed) -
                   flow.stiffness * strain.ratio);
  const double coupling = 0.25 * softening * flow.beta * flow.by_speed * flow.shearing *
                          flow.stretching / sqrt(strain.rate_squared);
  const double speed = ice_floored_speed(u, floor);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    sums->along_dual.x.at[i] += point.at[i] * (coupling * speed * dual->x);
    sums->along_dual.y.at[i] += point.at[i] * (coupling * speed * dual->y);
    sums->along_flow.x.at[i] += point.at[i] * (coupling * u.x);
    sums->along_flow.y.at[i] += point.at[i] * (coupling * u.y);
  }
}

/* Subtracts a b^T + b a^T, where a drift of the whole triangle meets no `b`. */
ICE_POINTWISE void ice_subtract_products(ice_tangent *tangent, ice_corner_vectors a,
                                         ice_corner_vectors b) {
  const ice_vec2 total = {a.x.at[0] + a.x.at[1] + a.x.at[2], a.y.at[0] + a.y.at[1] + a.y.at[2]};
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3;
    tangent->to_next[i].xx -= a.x.at[i] * b.x.at[j] + b.x.at[i] * a.x.at[j];
    tangent->to_next[i].xy -= a.x.at[i] * b.y.at[j] + b.x.at[i] * a.y.at[j];
    tangent->to_next[i].yx -= a.y.at[i] * b.x.at[j] + b.y.at[i] * a.x.at[j];
    tangent->to_next[i].yy -= a.y.at[i] * b.y.at[j] + b.y.at[i] * a.y.at[j];
    tangent->drag[i].xx -= b.x.at[i] * total.x;
    tangent->drag[i].yy -= b.y.at[i] * total.y;
    tangent->drag[i].xy -= 0.5 * (b.x.at[i] * total.y + b.y.at[i] * total.x);
    tangent->skew[i] -= 0.5 * (b.x.at[i] * total.y - b.y.at[i] * total.x);
  }
}

/* `stress_dual` is the one that ice_membrane_tangent() has moved on. */
ICE_POINTWISE void ice_add_shear_sums(ice_tangent *tangent, ice_shear_sums sums, ice_strain strain,
                                      ice_tensor stress_dual) {
  const ice_corner_vectors of_rate =
      ice_membrane_forces(strain.shape, strain.rate, 1 / sqrt(strain.rate_squared));
  const ice_corner_vectors of_dual = ice_membrane_forces(strain.shape, stress_dual, 1);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_coupling viscous = ice_viscous_coupling(strain.shape, i);
    tangent->to_next[i].xx += sums.weight * viscous.xx;
    tangent->to_next[i].xy += sums.weight * viscous.xy;
    tangent->to_next[i].yx += sums.weight * viscous.yx;
    tangent->to_next[i].yy += sums.weight * viscous.yy;
    sums.along_dual.x.at[i] += 0.25 * sums.softening * of_dual.x.at[i];
    sums.along_dual.y.at[i] += 0.25 * sums.softening * of_dual.y.at[i];
  }
  ice_subtract_products(tangent, sums.along_dual, of_rate);
  ice_subtract_products(tangent, sums.along_flow, of_dual);
}

/* The counterpart of ice_add_whole_shear(). Without drag a dual stays, as it does for the same
 * triangle in a tile that has no drag at all. */
ICE_POINTWISE void ice_add_whole_shear_tangent(ice_tangent *tangent, ice_laws laws, ice_shear shear,
                                               const ice_drag drag[3], ice_strain strain,
                                               const ice_iterates *velocity, ice_tensor stress_dual,
                                               ice_vec2 duals[3]) {
  ice_shear_sums sums = ice_no_shear_sums();
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    const ice_corners point = ice_quadrature_point(q);
    const ice_column_flow flow = ice_solve_column(
        laws, drag[q], shear, strain.rate_squared,
        ice_floored_speed(ice_vector_at(velocity->now, point), laws.drag.speed_floor));
    ice_vec2 dual = duals[q];
    ice_add_column_tangent(tangent, &sums, laws, flow, strain, point, velocity, &dual);
    duals[q].x = drag[q].strength != 0 ? dual.x : duals[q].x;
    duals[q].y = drag[q].strength != 0 ? dual.y : duals[q].y;
  }
  ice_add_shear_sums(tangent, sums, strain, stress_dual);
}

/* The same straight from the fields, wherever the points lie. These keep no duals. */
ICE_SELDOM ice_tangent ice_with_columns(ice_tangent tangent, const ice_glacier *glacier,
                                        ice_element element, ice_shape shape, ice_iterates velocity,
                                        ice_tensor stress_dual) {
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity.now);
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  ice_shear_sums sums = ice_no_shear_sums();
  for (int k = 0; k < points.count; k++) {
    const ice_bed_point bed = ice_drag_point(glacier, element, points, k);
    ice_vec2 dual = {0, 0};
    ice_add_column_tangent(&tangent, &sums, columns.laws, ice_flow_of_column(&columns, bed),
                           columns.strain, bed.point, &velocity, &dual);
  }
  ice_add_shear_sums(&tangent, sums, columns.strain, stress_dual);
  return tangent;
}

#endif
