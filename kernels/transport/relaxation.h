/* For how long a velocity is sure to stay stable without a solve. */
#ifndef ICE_TRANSPORT_RELAXATION_H
#define ICE_TRANSPORT_RELAXATION_H

#include "fields/sheet.h"
#include "physics/tangent.h"

/* Velocity answers a change in thickness at once, and a step that keeps it as it was must not
 * overshoot. This is the rate at which the shortest bump that the triangle can hold would flatten,
 * against drag and viscosity. */
ICE_POINTWISE double ice_relaxation_rate(const ice_glacier *glacier, ice_element element,
                                         ice_shape shape, ice_corner_vectors velocity) {
  const ice_physics *physics = &glacier->physics;
  const double thickness = ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element));
  const double inverse_n = ice_exponent_inverse(
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element));
  double resistance = 4 * ice_element_viscosity(glacier, element, shape, velocity) * thickness *
                      fmin(inverse_n, 1.0);
  double density = physics->ice_density * (1 - physics->ice_density / physics->water_density);

  const double grounded =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element))
          .positive_share;
  if (grounded > 0) {
    const ice_corners middle = {{1.0 / 3, 1.0 / 3, 1.0 / 3}};
    const ice_drag_law law = ice_element_drag_law(glacier, element);
    const ice_drag drag = ice_friction_at(glacier, element, middle, grounded);
    const ice_vec2 u = ice_vector_at(velocity, middle);
    const double speed_squared = u.x * u.x + u.y * u.y + law.speed_floor * law.speed_floor;
    double longest_squared = 0;
    ICE_UNROLL
    for (int i = 0; i < 3; i++)
      longest_squared = fmax(longest_squared, shape.gradient.x.at[i] * shape.gradient.x.at[i] +
                                                  shape.gradient.y.at[i] * shape.gradient.y.at[i]);
    const double spacing_squared = 2 * shape.twice_area * shape.twice_area / longest_squared;
    resistance += ice_drag_coefficient(law, drag, speed_squared) *
                  fmin(ice_drag_slope(law, drag, speed_squared), 1.0) * spacing_squared / 4;
    density = physics->ice_density;
  }
  return density * physics->gravity * thickness * thickness / resistance;
}

/* For every face. */
ICE_POINTWISE void ice_signal_relaxation(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  const bool is_free = isnan(ice_pinned_thickness(sheet, element.node[0]) +
                             ice_pinned_thickness(sheet, element.node[1]) +
                             ice_pinned_thickness(sheet, element.node[2]));
  if (is_free && ice_element_has_ice(&sheet->glacier, element))
    ice_signal_inverse_step(
        sheet, ice_relaxation_rate(&sheet->glacier, element, ice_sheet_shape(sheet, element),
                                   ice_element_vectors(sheet->velocity, element)));
}

#endif
