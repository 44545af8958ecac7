/* How a triangle's resistance changes with the hardness and with the fields of its friction law.
 * With the tangent, that is all that an adjoint needs. */
#ifndef ICE_PHYSICS_SENSITIVITY_H
#define ICE_PHYSICS_SENSITIVITY_H

#include "physics/tangent.h"

/* The resistance at all corners, by a field's value at each one [N per SI unit]. */
typedef struct {
  ice_corner_vectors by[3];
} ice_sensitivity;

/* The stiffness is linear in the hardness. */
ICE_POINTWISE void ice_set_membrane_sensitivity(ice_sensitivity *sum, const ice_glacier *glacier,
                                                ice_element element, ice_shape shape,
                                                ice_corner_vectors velocity) {
  const ice_exponent n = ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element);
  const ice_corners thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element);
  const ice_tensor rate = ice_scaled_strain_rate(shape, velocity);
  const double floor = glacier->physics.strain_rate_floor * shape.twice_area;
  const double weight = ice_element_weight(glacier, element) *
                        ice_power_law_ratio(ice_effective_rate_squared(rate, floor), n);
  ICE_UNROLL
  for (int j = 0; j < 3; j++) {
    const ice_corners unit = {{j == 0 ? 1.0 : 0.0, j == 1 ? 1.0 : 0.0, j == 2 ? 1.0 : 0.0}};
    sum->by[j] = ice_membrane_forces(shape, rate,
                                     weight * ice_membrane_stiffness(shape, unit, thickness, n));
  }
}

/* A field's value at a point, by its values at the corners. A root has no derivative at 0, so there
 * this takes that of a field which is 0 all around. */
ICE_POINTWISE ice_corners ice_bed_value_by_corners(ice_bed_point bed, ice_field_id field) {
  const ice_physics *physics = &bed.glacier->physics;
  ice_corners by = bed.point;
  if (field == ICE_FIELD_EFFECTIVE_PRESSURE &&
      ice_bed_field(bed, field) <=
          physics->pressure_limit * ice_overburden(bed.glacier, bed.element, bed.point))
    by.at[0] = by.at[1] = by.at[2] = 0;
  if (!ice_interpolates_root(physics, field)) return by;
  const ice_corners value = ice_glacier_corners(bed.glacier, field, bed.element);
  const double here = field == ICE_FIELD_COULOMB ? bed.f : bed.c;
  ICE_UNROLL
  for (int j = 0; j < 3; j++) by.at[j] *= value.at[j] > 0 ? sqrt(here / value.at[j]) : by.at[j];
  return by;
}

ICE_POINTWISE double ice_sliding_speed(const ice_physics *physics, ice_vec2 u) {
  return sqrt(u.x * u.x + u.y * u.y + physics->speed_floor * physics->speed_floor);
}

ICE_POINTWISE void ice_add_point_sensitivity(ice_sensitivity *sum, ice_bed_point bed,
                                             ice_field_id field, ice_corner_vectors velocity) {
  const ice_corners by = ice_bed_value_by_corners(bed, field);
  if (ice_greatest(by) == 0) return;
  const ice_vec2 u = ice_vector_at(velocity, bed.point);
  const double speed = ice_sliding_speed(&bed.glacier->physics, u);
  const double beta = bed.area * ice_bed_stress_by(bed, field, speed) / speed;
  ICE_UNROLL
  for (int k = 0; k < 9; k++) {
    const double share = beta * by.at[k / 3] * bed.point.at[k % 3];
    sum->by[k / 3].x.at[k % 3] += share * u.x;
    sum->by[k / 3].y.at[k % 3] += share * u.y;
  }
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

/* For a triangle with ice. */
ICE_POINTWISE ice_sensitivity ice_element_sensitivity(const ice_glacier *glacier,
                                                      ice_field_id field, ice_element element,
                                                      ice_shape shape,
                                                      ice_corner_vectors velocity) {
  ice_sensitivity sum;
  memset(&sum, 0, sizeof sum);
  if (field == ICE_FIELD_GLEN_HARDNESS) {
    ice_set_membrane_sensitivity(&sum, glacier, element, shape, velocity);
    return sum;
  }
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  for (int k = 0; k < points.count; k++)
    ice_add_point_sensitivity(&sum, ice_drag_point(glacier, element, points, k), field, velocity);
  return sum;
}

/* The true derivative by the velocity, for a triangle with ice. A step of no length makes each dual
 * the direction of its rate. */
ICE_POINTWISE ice_tangent ice_exact_tangent(const ice_glacier *glacier, ice_element element,
                                            ice_shape shape, ice_corner_vectors velocity) {
  const ice_iterates at_rest = {velocity, velocity, false};
  ice_tensor stress_dual = {0, 0, 0};
  ice_tangent tangent = ice_membrane_tangent(
      shape, &at_rest, ice_element_coefficients(glacier, element, shape).stiffness,
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element),
      glacier->physics.strain_rate_floor, &stress_dual);
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  for (int k = 0; k < points.count; k++) {
    const ice_bed_point bed = ice_drag_point(glacier, element, points, k);
    ice_vec2 dual = {0, 0};
    ice_add_drag_tangent(&tangent, ice_element_drag_law(glacier, element), ice_bed_drag(bed),
                         bed.point, &at_rest, &dual);
  }
  return tangent;
}

#endif
