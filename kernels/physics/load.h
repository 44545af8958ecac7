/* The forces that drive the flow. */
#ifndef ICE_PHYSICS_LOAD_H
#define ICE_PHYSICS_LOAD_H

#include "physics/glacier.h"
#include "physics/triangle.h"

#include <math.h>

/* The surface whose slope drives a triangle. Rock cannot push ice, so a corner with under a tenth
 * of the triangle's greatest thickness counts as no higher than the ice beside it. It counts in
 * full from a fifth, and in between in part, so that the force changes smoothly as snow piles up.
 */
ICE_POINTWISE ice_corners ice_driving_surface(ice_corners thickness, ice_corners surface) {
  const double thickest = ice_greatest(thickness);
  if (ice_least(thickness) >= 0.2 * thickest) return surface;
  ice_corners cover;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    cover.at[i] = fmin(fmax(10 * thickness.at[i] / thickest - 1, 0.0), 1.0);
  const double of_ice = ice_interpolate(surface, cover) / (3 * ice_mean(cover));
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    surface.at[i] -= (1 - cover.at[i]) * fmax(surface.at[i] - of_ice, 0.0);
  return surface;
}

/* The gradient of that surface, times twice the area [m^2]. */
ICE_POINTWISE ice_vec2 ice_scaled_slope(const ice_glacier *glacier, ice_element element,
                                        ice_shape shape) {
  return ice_scaled_gradient(
      shape, ice_driving_surface(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element),
                                 ice_glacier_corners(glacier, ICE_FIELD_SURFACE, element)));
}

/* The push of gravity down the surface slope on each corner of a triangle, times a share [N]. */
ICE_POINTWISE ice_corner_vectors ice_driving_forces(const ice_physics *physics, ice_shape shape,
                                                    ice_corners thickness, ice_corners surface,
                                                    double share) {
  const ice_vec2 slope = ice_scaled_gradient(shape, surface);
  const double weight = -physics->ice_density * physics->gravity / 24 * share;
  ice_corner_vectors force;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const double depth =
        2 * thickness.at[i] + thickness.at[(i + 1) % 3] + thickness.at[(i + 2) % 3];
    force.x.at[i] = weight * depth * slope.x;
    force.y.at[i] = weight * depth * slope.y;
  }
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
