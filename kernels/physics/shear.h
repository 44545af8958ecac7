/* Vertical shear in a triangle. A column stands at each point of its drag. It gives that drag, and
 * softens the membrane. What is here takes the place of plain drag, so it is added to a membrane
 * that has been worked out without shear. */
#ifndef ICE_PHYSICS_SHEAR_H
#define ICE_PHYSICS_SHEAR_H

#include "physics/column.h"
#include "physics/grounding.h"

/* The horizontal strain of a triangle, which its columns share. */
typedef struct {
  ice_shape shape;
  ice_tensor rate;     /* from ice_scaled_strain_rate() */
  double rate_squared; /* with its floor */
  double ratio;        /* ice_power_law_ratio() of that */
} ice_strain;

ICE_POINTWISE ice_strain ice_strain_of(ice_shape shape, ice_corner_vectors velocity, ice_exponent n,
                                       double floor) {
  const ice_tensor rate = ice_scaled_strain_rate(shape, velocity);
  const double rate_squared = ice_effective_rate_squared(rate, floor * shape.twice_area);
  const ice_strain strain = {shape, rate, rate_squared, ice_power_law_ratio(rate_squared, n)};
  return strain;
}

/* What a column changes the weight of the membrane by, which is never positive. */
ICE_POINTWISE double ice_weight_change(ice_column_flow flow, ice_strain strain) {
  return flow.weight - flow.stiffness * strain.ratio;
}

ICE_POINTWISE void ice_add_weight(ice_resistance *resistance, ice_strain strain, double weight) {
  ice_resistance change;
  change.force = ice_membrane_forces(strain.shape, strain.rate, weight);
  ice_membrane_bounds(&change, strain.shape, (float)weight);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    resistance->force.x.at[i] += change.force.x.at[i];
    resistance->force.y.at[i] += change.force.y.at[i];
    resistance->bound_x[i] += change.bound_x[i];
    resistance->bound_y[i] += change.bound_y[i];
  }
}

/* The columns at the three usual points. */
ICE_POINTWISE void ice_add_whole_shear(ice_resistance *resistance, ice_laws laws, ice_shear shear,
                                       const ice_drag drag[3], ice_strain strain,
                                       ice_corner_vectors velocity) {
  double change = 0;
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    const ice_vec2 u = ice_vector_at(velocity, ice_quadrature_point(q));
    const ice_column_flow flow = ice_solve_column(laws, drag[q], shear, strain.rate_squared,
                                                  ice_floored_speed(u, laws.drag.speed_floor));
    ice_add_point_drag(resistance, laws.drag, flow.beta, ice_quadrature_point(q), u);
    change += ice_weight_change(flow, strain);
  }
  ice_add_weight(resistance, strain, change);
}

/* ---- The rest works straight from the fields, wherever the points of drag lie. ---- */

ICE_POINTWISE double ice_shear_enhancement(const ice_glacier *glacier, ice_element element) {
  if (glacier->fields[ICE_FIELD_SHEAR_ENHANCEMENT].location == ICE_ABSENT) return 1;
  return ice_mean(ice_glacier_corners(glacier, ICE_FIELD_SHEAR_ENHANCEMENT, element));
}

/* The mean speed of shear in a slab that bears this stress, by the shallow-ice approximation. */
ICE_POINTWISE double ice_slab_shear_speed(const ice_glacier *glacier, ice_element element,
                                          ice_corners point, double stress) {
  const double n = ice_field_at(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element.face);
  return 2 / (n + 2) * ice_shear_enhancement(glacier, element) *
         ice_glacier_at(glacier, ICE_FIELD_THICKNESS, element, point) *
         pow(stress / ice_glacier_at(glacier, ICE_FIELD_GLEN_HARDNESS, element, point), n);
}

/* `stiffness` is of the ice that the column stands for. */
ICE_POINTWISE ice_shear ice_element_shear(const ice_glacier *glacier, ice_element element,
                                          ice_shape shape, double stiffness) {
  return ice_shear_of(ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element),
                      shape, stiffness,
                      ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element)),
                      ice_shear_enhancement(glacier, element));
}

/* As if ice filled the triangle. */
ICE_POINTWISE double ice_element_stiffness(const ice_glacier *glacier, ice_element element,
                                           ice_shape shape) {
  return ice_membrane_stiffness(
      shape, ice_glacier_corners(glacier, ICE_FIELD_GLEN_HARDNESS, element),
      ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element),
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element));
}

/* What the columns of a triangle with ice have in common. */
typedef struct {
  ice_laws laws;
  ice_strain strain;
  ice_corner_vectors velocity;
  double stiffness; /* see ice_element_stiffness() */
  ice_shear shear;  /* of a column that stands for 1 m^2 */
} ice_columns;

ICE_POINTWISE ice_columns ice_columns_of(const ice_glacier *glacier, ice_element element,
                                         ice_shape shape, ice_corner_vectors velocity) {
  const ice_laws laws = ice_element_laws(glacier, element);
  const double stiffness = ice_element_stiffness(glacier, element, shape);
  const ice_columns columns = {
      laws, ice_strain_of(shape, velocity, laws.n, glacier->physics.strain_rate_floor), velocity,
      stiffness, ice_element_shear(glacier, element, shape, 2 * stiffness / shape.twice_area)};
  return columns;
}

ICE_SELDOM ice_column_flow ice_flow_of_column(const ice_columns *columns, ice_bed_point bed) {
  const ice_shear shear = {bed.area * columns->shear.stiffness, columns->shear.gamma};
  return ice_solve_column(columns->laws, ice_bed_drag(bed), shear, columns->strain.rate_squared,
                          ice_floored_speed(ice_vector_at(columns->velocity, bed.point),
                                            columns->laws.drag.speed_floor));
}

/* The counterpart of ice_add_piecewise_drag(). */
ICE_POINTWISE void ice_add_piecewise_shear(ice_resistance *resistance, const ice_glacier *glacier,
                                           ice_element element, ice_shape shape,
                                           ice_corner_vectors velocity) {
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity);
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  double change = 0;
  for (int k = 0; k < points.count; k++) {
    const ice_bed_point bed = ice_drag_point(glacier, element, points, k);
    const ice_column_flow flow = ice_flow_of_column(&columns, bed);
    ice_add_point_drag(resistance, columns.laws.drag, flow.beta, bed.point,
                       ice_vector_at(velocity, bed.point));
    change += ice_weight_change(flow, columns.strain);
  }
  ice_add_weight(resistance, columns.strain, change);
}

/* For estimates: a triangle's drag as that of one column in its middle. */
typedef struct {
  double beta;           /* the stress at the bed, over the mean speed [Pa s m^-1] */
  double slope;          /* the power of that speed which it follows, as in a slab */
  double speed;          /* [m s^-1] */
  double shearing;       /* the share of it that is shear, times the share that is grounded */
  double viscosity_left; /* as a share of that without shear */
} ice_middle_column;

ICE_SELDOM ice_middle_column ice_shearing_middle(const ice_glacier *glacier, ice_element element,
                                                 ice_shape shape, ice_corner_vectors velocity,
                                                 double grounded) {
  const ice_corners middle = {{1.0 / 3, 1.0 / 3, 1.0 / 3}};
  const double area = shape.twice_area / 2;
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity);
  const ice_column_flow flow =
      ice_flow_of_column(&columns, ice_bed_at(glacier, element, middle, grounded * area));
  const double change = ice_weight_change(flow, columns.strain);
  const ice_middle_column column = {
      flow.beta / area,
      flow.by_speed / (flow.by_bed + flow.by_speed * flow.shearing / columns.laws.n.inverse),
      ice_floored_speed(ice_vector_at(velocity, middle), columns.laws.drag.speed_floor),
      grounded * flow.shearing,
      change == 0 ? 1 : 1 + change / (columns.stiffness * columns.strain.ratio)};
  return column;
}

/* With shear or without. `grounded` is the share of the triangle that is, and may be 0. */
ICE_POINTWISE ice_middle_column ice_middle_column_of(const ice_glacier *glacier,
                                                     ice_element element, ice_shape shape,
                                                     ice_corner_vectors velocity, double grounded) {
  ice_middle_column column = {0, 0, 0, 0, 1};
  if (grounded == 0) return column;
  if (ice_shears(&glacier->physics))
    return ice_shearing_middle(glacier, element, shape, velocity, grounded);
  const ice_corners middle = {{1.0 / 3, 1.0 / 3, 1.0 / 3}};
  const ice_drag_law law = ice_element_drag_law(glacier, element);
  const ice_drag drag = ice_friction_at(glacier, element, middle, grounded);
  column.speed = ice_floored_speed(ice_vector_at(velocity, middle), law.speed_floor);
  column.beta = ice_drag_coefficient(law, drag, column.speed * column.speed);
  column.slope = ice_drag_slope(law, drag, column.speed * column.speed);
  return column;
}

/* The viscosity of a triangle with ice, as a share of what it would be without shear. */
ICE_SELDOM double ice_viscosity_left(const ice_glacier *glacier, ice_element element,
                                     ice_shape shape, ice_corner_vectors velocity) {
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity);
  double change = 0;
  for (int k = 0; k < points.count; k++)
    change += ice_weight_change(
        ice_flow_of_column(&columns, ice_drag_point(glacier, element, points, k)), columns.strain);
  return change == 0 ? 1
                     : 1 + change / (ice_element_weight(glacier, element) * columns.stiffness *
                                     columns.strain.ratio);
}

#endif
