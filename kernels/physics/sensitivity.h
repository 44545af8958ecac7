/* How a triangle's resistance changes with the hardness and with the fields of its friction law.
 * With the tangent, that is all that an adjoint needs. */
#ifndef ICE_PHYSICS_SENSITIVITY_H
#define ICE_PHYSICS_SENSITIVITY_H

#include "physics/shear_tangent.h"

/* The resistance at all corners, by a field's value at each one [N per SI unit]. */
typedef struct {
  ice_corner_vectors by[3];
} ice_sensitivity;

/* The stiffness is linear in the hardness. `force` is the derivative of the resistance by it. */
ICE_POINTWISE void ice_set_by_hardness(ice_sensitivity *sum, const ice_glacier *glacier,
                                       ice_element element, ice_shape shape,
                                       ice_corner_vectors force) {
  const ice_exponent n = ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element);
  const ice_corners thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element);
  ICE_UNROLL
  for (int j = 0; j < 3; j++) {
    const ice_corners unit = {{j == 0 ? 1.0 : 0.0, j == 1 ? 1.0 : 0.0, j == 2 ? 1.0 : 0.0}};
    const double stiffness = ice_membrane_stiffness(shape, unit, thickness, n);
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      sum->by[j].x.at[i] = stiffness * force.x.at[i];
      sum->by[j].y.at[i] = stiffness * force.y.at[i];
    }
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

/* The forces at the corners from a drag of `beta` times the velocity at a point, added to others.
 */
ICE_POINTWISE ice_corner_vectors ice_with_drag(ice_corner_vectors force, double beta,
                                               ice_corners point, ice_corner_vectors velocity) {
  const ice_vec2 u = ice_vector_at(velocity, point);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    force.x.at[i] += point.at[i] * beta * u.x;
    force.y.at[i] += point.at[i] * beta * u.y;
  }
  return force;
}

/* `force` is the derivative of the resistance by a value at a point, and `by` that value's by the
 * corners. */
ICE_POINTWISE void ice_add_by_corners(ice_sensitivity *sum, ice_corners by,
                                      ice_corner_vectors force) {
  ICE_UNROLL
  for (int k = 0; k < 9; k++) {
    sum->by[k / 3].x.at[k % 3] += by.at[k / 3] * force.x.at[k % 3];
    sum->by[k / 3].y.at[k % 3] += by.at[k / 3] * force.y.at[k % 3];
  }
}

ICE_POINTWISE void ice_add_point_sensitivity(ice_sensitivity *sum, ice_bed_point bed,
                                             ice_field_id field, ice_corner_vectors velocity) {
  const ice_corners by = ice_bed_value_by_corners(bed, field);
  if (ice_greatest(by) == 0) return;
  const double speed =
      ice_floored_speed(ice_vector_at(velocity, bed.point), bed.glacier->physics.speed_floor);
  const ice_corner_vectors none = {{{0, 0, 0}}, {{0, 0, 0}}};
  const double beta = bed.area * ice_bed_stress_by(bed, field, speed) / speed;
  ice_add_by_corners(sum, by, ice_with_drag(none, beta, bed.point, velocity));
}

/* A stronger bed leaves more to shear. That passes on only part of the gain in drag, and softens
 * the membrane. */
ICE_POINTWISE void ice_add_column_sensitivity(ice_sensitivity *sum, const ice_columns *columns,
                                              ice_bed_point bed, ice_field_id field) {
  const ice_corners by = ice_bed_value_by_corners(bed, field);
  if (ice_greatest(by) == 0 || ice_bed_is_frozen(bed)) return;
  const ice_strain strain = columns->strain;
  const ice_column_flow flow = ice_flow_of_column(columns, bed);
  const double speed = ice_floored_speed(ice_vector_at(columns->velocity, bed.point),
                                         columns->laws.drag.speed_floor);
  const double gain = flow.by_bed * bed.area * ice_bed_stress_by(bed, field, flow.sliding * speed);
  const double weight = -0.5 * gain * (1 - ice_exponent_inverse(columns->laws.n)) * flow.shearing *
                        speed * flow.stretching / strain.rate_squared;
  ice_add_by_corners(sum, by,
                     ice_with_drag(ice_membrane_forces(strain.shape, strain.rate, weight),
                                   (1 - flow.shear_softening) * gain / speed, bed.point,
                                   columns->velocity));
}

/* The derivative of the resistance by the stiffness. Harder ice leaves more to sliding. */
ICE_POINTWISE ice_corner_vectors ice_columns_by_stiffness(const ice_columns *columns,
                                                          const ice_glacier *glacier,
                                                          ice_element element,
                                                          ice_drag_points points) {
  const ice_strain strain = columns->strain;
  ice_corner_vectors force = ice_membrane_forces(
      strain.shape, strain.rate, ice_element_weight(glacier, element) * strain.ratio);
  for (int k = 0; k < points.count && columns->stiffness > 0; k++) {
    const ice_bed_point bed = ice_drag_point(glacier, element, points, k);
    const ice_column_flow flow = ice_flow_of_column(columns, bed);
    const double weight =
        ice_weight_change(flow, strain) + flow.weight * flow.shear_softening * flow.by_bed;
    const ice_corner_vectors change =
        ice_with_drag(ice_membrane_forces(strain.shape, strain.rate, weight),
                      flow.beta * flow.by_speed * flow.shearing, bed.point, columns->velocity);
    for (int i = 0; i < 3; i++) {
      force.x.at[i] += change.x.at[i] / columns->stiffness;
      force.y.at[i] += change.y.at[i] / columns->stiffness;
    }
  }
  return force;
}

ICE_SELDOM ice_sensitivity ice_shearing_sensitivity(const ice_glacier *glacier, ice_field_id field,
                                                    ice_element element, ice_shape shape,
                                                    ice_corner_vectors velocity) {
  ice_sensitivity sum;
  memset(&sum, 0, sizeof sum);
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity);
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  if (field == ICE_FIELD_GLEN_HARDNESS)
    ice_set_by_hardness(&sum, glacier, element, shape,
                        ice_columns_by_stiffness(&columns, glacier, element, points));
  else
    for (int k = 0; k < points.count; k++)
      ice_add_column_sensitivity(&sum, &columns, ice_drag_point(glacier, element, points, k),
                                 field);
  return sum;
}

/* For a triangle with ice. */
ICE_POINTWISE ice_sensitivity ice_element_sensitivity(const ice_glacier *glacier,
                                                      ice_field_id field, ice_element element,
                                                      ice_shape shape,
                                                      ice_corner_vectors velocity) {
  if (ice_shears(&glacier->physics))
    return ice_shearing_sensitivity(glacier, field, element, shape, velocity);
  ice_sensitivity sum;
  memset(&sum, 0, sizeof sum);
  if (field == ICE_FIELD_GLEN_HARDNESS) {
    const ice_strain strain = ice_strain_of(shape, velocity, ice_element_laws(glacier, element).n,
                                            glacier->physics.strain_rate_floor);
    const double weight = ice_element_weight(glacier, element) * strain.ratio;
    ice_set_by_hardness(&sum, glacier, element, shape,
                        ice_membrane_forces(shape, strain.rate, weight));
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
      shape, &at_rest,
      ice_element_weight(glacier, element) * ice_element_stiffness(glacier, element, shape),
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element),
      glacier->physics.strain_rate_floor, &stress_dual);
  if (ice_shears(&glacier->physics))
    return ice_with_columns(tangent, glacier, element, shape, at_rest, stress_dual);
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
