/* The membrane stresses of the shallow-shelf approximation, under Glen's law. */
#ifndef ICE_PHYSICS_MEMBRANE_H
#define ICE_PHYSICS_MEMBRANE_H

#include "physics/power.h"
#include "physics/triangle.h"

typedef struct {
  double xx, yy, xy;
} ice_tensor;

/* What a triangle does to its corners. */
typedef struct {
  ice_corner_vectors force; /* resisting the flow [N] */
  /* The absolute row sums of the matrix that turns velocity into that force. They bound how stiff
   * each corner is, and so how far it may be moved at once [N s m^-1]. */
  float bound_x[3], bound_y[3];
} ice_resistance;

/* The strain rate, times twice the area [m^2 s^-1]. */
ICE_POINTWISE ice_tensor ice_scaled_strain_rate(ice_shape shape, ice_corner_vectors velocity) {
  const ice_vec2 du = ice_scaled_gradient(shape, velocity.x);
  const ice_vec2 dv = ice_scaled_gradient(shape, velocity.y);
  const ice_tensor rate = {du.x, dv.y, 0.5 * (du.y + dv.x)};
  return rate;
}

/* The square of the effective strain rate, kept away from zero by `floor`. */
ICE_POINTWISE double ice_effective_rate_squared(ice_tensor e, double floor) {
  return e.xx * e.xx + e.yy * e.yy + e.xx * e.yy + e.xy * e.xy + floor * floor;
}

/* Glen's law [Pa s], from the hardness [Pa s^(1/n)] and a rate from ice_scaled_strain_rate(). */
ICE_POINTWISE double ice_glen_viscosity(double hardness, ice_exponent n, ice_shape shape,
                                        ice_tensor scaled_rate, double floor) {
  const double a = shape.twice_area;
  return 0.5 * hardness *
         ice_power_law_ratio(ice_effective_rate_squared(scaled_rate, floor * a) / (a * a), n);
}

/* All of the membrane force that doesn't depend on velocity: the integral of hardness times
 * thickness, and the power of the area that undoes the scaling of gradients and rates. */
ICE_POINTWISE double ice_membrane_stiffness(ice_shape shape, ice_corners hardness,
                                            ice_corners thickness, ice_exponent n) {
  double mean = 0;
  ICE_UNROLL
  for (int q = 0; q < 3; q++)
    mean += ice_interpolate(hardness, ice_quadrature_point(q)) *
            ice_interpolate(thickness, ice_quadrature_point(q)) / 3;
  const double a = shape.twice_area;
  return 0.5 * mean / (a * ice_power_law_ratio(a * a, n));
}

/* The forces at the corners from a strain rate; `weight` is 2 eta H A / (2 A)^2. */
ICE_POINTWISE ice_corner_vectors ice_membrane_forces(ice_shape shape, ice_tensor e, double weight) {
  const ice_tensor stress = {weight * (2 * e.xx + e.yy), weight * (e.xx + 2 * e.yy), weight * e.xy};
  const ice_corner_vectors g = shape.gradient;
  ice_corner_vectors force;
  ICE_UNROLL
  for (int i = 1; i < 3; i++) {
    force.x.at[i] = stress.xx * g.x.at[i] + stress.xy * g.y.at[i];
    force.y.at[i] = stress.xy * g.x.at[i] + stress.yy * g.y.at[i];
  }
  /* Stress puts no net force on a triangle. */
  force.x.at[0] = -force.x.at[1] - force.x.at[2];
  force.y.at[0] = -force.y.at[1] - force.y.at[2];
  return force;
}

/* The sum of the magnitudes of three numbers that add up to zero, from two of them. */
ICE_POINTWISE float ice_balanced_magnitudes(float a, float b) {
  return fabsf(a) + fabsf(b) + fabsf(a + b);
}

/* Sets the bounds to the absolute row sums of ice_membrane_forces() as a 6 x 6 matrix. Translation
 * meets no force, so in each of its four blocks, every row and column adds up to zero. */
ICE_POINTWISE void ice_membrane_bounds(ice_resistance *resistance, ice_shape shape, float weight) {
  float gx[3], gy[3];
  ICE_UNROLL
  for (int i = 1; i < 3; i++) {
    gx[i] = (float)shape.gradient.x.at[i];
    gy[i] = (float)shape.gradient.y.at[i];
  }
  gx[0] = -gx[1] - gx[2];
  gy[0] = -gy[1] - gy[2];

  float xx[3], yy[3]; /* between corners i and i + 1 */
  float xy[3][3];     /* of the x force at i to the y velocity at j */
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const float of_x = gx[i] * gx[(i + 1) % 3], of_y = gy[i] * gy[(i + 1) % 3];
    xx[i] = 4 * of_x + of_y;
    yy[i] = 4 * of_y + of_x;
  }
  ICE_UNROLL
  for (int i = 1; i < 3; i++) {
    xy[i][1] = 2 * (gx[i] * gy[1]) + gx[1] * gy[i];
    xy[i][2] = 2 * (gx[i] * gy[2]) + gx[2] * gy[i];
    xy[i][0] = -(xy[i][1] + xy[i][2]);
  }
  ICE_UNROLL
  for (int j = 0; j < 3; j++) xy[0][j] = -(xy[1][j] + xy[2][j]);

  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const float sum_x = ice_balanced_magnitudes(xx[i], xx[(i + 2) % 3]) + fabsf(xy[i][0]) +
                        fabsf(xy[i][1]) + fabsf(xy[i][2]);
    const float sum_y = ice_balanced_magnitudes(yy[i], yy[(i + 2) % 3]) + fabsf(xy[0][i]) +
                        fabsf(xy[1][i]) + fabsf(xy[2][i]);
    resistance->bound_x[i] = 0.5F * weight * sum_x;
    resistance->bound_y[i] = 0.5F * weight * sum_y;
  }
}

/* `stiffness` is from ice_membrane_stiffness(), and `floor` is the least strain rate [s^-1]. */
ICE_POINTWISE ice_resistance ice_membrane_resistance(ice_shape shape, ice_corner_vectors velocity,
                                                     double stiffness, ice_exponent n,
                                                     double floor) {
  const ice_tensor rate = ice_scaled_strain_rate(shape, velocity);
  const double weight =
      stiffness *
      ice_power_law_ratio(ice_effective_rate_squared(rate, floor * shape.twice_area), n);
  ice_resistance resistance;
  resistance.force = ice_membrane_forces(shape, rate, weight);
  ice_membrane_bounds(&resistance, shape, (float)(weight * ice_power_law_steepness(n)));
  return resistance;
}

#endif
