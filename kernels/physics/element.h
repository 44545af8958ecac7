/* What is worked out once for each triangle, because it doesn't depend on velocity. */
#ifndef ICE_PHYSICS_ELEMENT_H
#define ICE_PHYSICS_ELEMENT_H

#include "physics/shear.h"

/* All zero for a triangle without ice. */
typedef struct {
  double stiffness; /* see ice_membrane_stiffness() */
  ice_drag drag[3]; /* at the usual quadrature points */
  ice_shear shear;  /* of the column at each of them, if the ice shears */
} ice_coefficients;

ICE_POINTWISE ice_coefficients ice_element_coefficients(const ice_glacier *glacier,
                                                        ice_element element, ice_shape shape) {
  ice_coefficients coefficients = {0, {{0, 0}, {0, 0}, {0, 0}}, {0, 0}};
  if (!ice_element_has_ice(glacier, element)) return coefficients;
  const double weight = ice_element_weight(glacier, element);
  coefficients.stiffness = weight * ice_element_stiffness(glacier, element, shape);
  const double grounded = ice_grounded_share(
      glacier->physics.grounding, ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element));
  if (grounded == 0) return coefficients;
  ICE_UNROLL
  for (int q = 0; q < 3; q++)
    coefficients.drag[q] = ice_friction_at(glacier, element, ice_quadrature_point(q),
                                           weight * grounded * shape.twice_area / 6);
  if (ice_shears(&glacier->physics))
    coefficients.shear =
        ice_element_shear(glacier, element, shape, grounded / 3 * coefficients.stiffness);
  return coefficients;
}

/* That of the mean hardness, and 0 without ice [Pa s]. It leaves out vertical shear. */
ICE_POINTWISE double ice_element_viscosity(const ice_glacier *glacier, ice_element element,
                                           ice_shape shape, ice_corner_vectors velocity) {
  if (!ice_element_has_ice(glacier, element)) return 0;
  return ice_glen_viscosity(
      ice_mean(ice_glacier_corners(glacier, ICE_FIELD_GLEN_HARDNESS, element)),
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element), shape,
      ice_scaled_strain_rate(shape, velocity), glacier->physics.strain_rate_floor);
}

typedef enum { ICE_FACE_VISCOSITY, ICE_FACE_AREA, ICE_FACE_IS_ICE } ice_face_quantity;

ICE_POINTWISE double ice_face_value(const ice_glacier *glacier, ice_face_quantity quantity,
                                    ice_element element, ice_corner_vectors position,
                                    ice_corner_vectors velocity) {
  const ice_shape shape = ice_triangle_shape(position);
  if (quantity == ICE_FACE_AREA) return 0.5 * shape.twice_area;
  if (quantity == ICE_FACE_IS_ICE) return ice_element_has_ice(glacier, element);
  const double viscosity = ice_element_viscosity(glacier, element, shape, velocity);
  return ice_shears(&glacier->physics) && viscosity > 0
             ? viscosity * ice_viscosity_left(glacier, element, shape, velocity)
             : viscosity;
}

#endif
