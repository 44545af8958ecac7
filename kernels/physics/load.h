/* The forces that drive the flow. */
#ifndef ICE_PHYSICS_LOAD_H
#define ICE_PHYSICS_LOAD_H

#include "physics/glacier.h"
#include "physics/triangle.h"

#include <math.h>

/* The push of gravity down the surface slope, on the first corner of a triangle [N]. */
ICE_POINTWISE ice_vec2 ice_driving_force(const ice_glacier *glacier, ice_element element,
                                         ice_shape shape) {
  const ice_corners thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element);
  const ice_vec2 slope =
      ice_scaled_gradient(shape, ice_glacier_corners(glacier, ICE_FIELD_SURFACE, element));
  const double depth = 2 * thickness.at[0] + thickness.at[1] + thickness.at[2];
  const double weight = -glacier->physics.ice_density * glacier->physics.gravity / 24 * depth;
  const ice_vec2 force = {weight * slope.x, weight * slope.y};
  return force;
}

/* The pressure of the ice less that of the sea, summed over the height of a front [N m^-1].
 * `base` is measured from sea level. */
ICE_POINTWISE double ice_front_pressure(const ice_physics *physics, double thickness, double base) {
  const double wet_base = fmin(base, 0.0), wet_top = fmin(base + thickness, 0.0);
  return 0.5 * physics->gravity *
         (physics->ice_density * thickness * thickness +
          physics->water_density * (wet_top * wet_top - wet_base * wet_base));
}

/* The push of a front on the first corner [N]. The front runs from there to corner `other`. */
ICE_POINTWISE ice_vec2 ice_front_force(const ice_glacier *glacier, ice_element element,
                                       ice_shape shape, int other) {
  const int inner = 3 - other;
  double pressure = 0;
  for (int q = -1; q <= 1; q++) { /* Gauss-Legendre */
    ice_corners point;
    for (int i = 0; i < 3; i++) point.at[i] = i == inner ? 0 : 0.5 + (i == 0 ? q : -q) * sqrt(0.15);
    pressure += (q ? 5.0 : 8.0) / 18 * point.at[0] *
                ice_front_pressure(
                    &glacier->physics, ice_glacier_at(glacier, ICE_FIELD_THICKNESS, element, point),
                    ice_glacier_at(glacier, ICE_FIELD_BASE, element, point) -
                        ice_glacier_at(glacier, ICE_FIELD_SEA_LEVEL, element, point));
  }
  /* The inner corner's scaled gradient is the side's inward normal, times its length. */
  const ice_vec2 force = {-pressure * shape.gradient.x.at[inner],
                          -pressure * shape.gradient.y.at[inner]};
  return force;
}

#endif
