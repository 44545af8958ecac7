/* A column of grounded ice, whose mean speed U is part sliding, x U, and part vertical shear,
 * d = (1 - x) U. This is DIVA (Goldberg 2011, J. Glaciol. 57, 157) on two levels: the surface,
 * which only stretches, and one at depth, which also shears. With E the square of the horizontal
 * strain rate and s = 1 - 1/n, the lower one has
 *
 *   z = E + gamma d^2      nu = z^(-s/2)      tau = 2 stiffness gamma nu d
 *
 * and x is such that the friction law gives the same tau at the speed x U. Rates are scaled as in
 * physics/membrane.h. docs/shear.md has the rest. */
#ifndef ICE_PHYSICS_COLUMN_H
#define ICE_PHYSICS_COLUMN_H

#include "physics/friction.h"

/* What a column knows of its triangle. Neither depends on velocity. */
typedef struct {
  double stiffness; /* the part of ice_membrane_stiffness() that its lower level has */
  double gamma;     /* the square of that level's scaled rate of shear, over d^2 [m^2] */
} ice_shear;

/* The square of the lower level's depth, as a share of the thickness. There, with the weight
 * 1 / (3 depth^2), it gives a slab its exact speed, whether shear or stretching softens it. */
ICE_POINTWISE double ice_level_depth_squared(ice_exponent exponent) {
  if (exponent.kind == ICE_EXPONENT_THREE) return 3.0 / 5;
  const double excess = 1 / ice_exponent_inverse(exponent) - 1;
  return exp(excess == 0 ? -2.0 / 3 : -2 * log1p(excess / 3) / excess);
}

/* `stiffness` is of the ice that the column stands for. */
ICE_POINTWISE ice_shear ice_shear_of(ice_exponent n, ice_shape shape, double stiffness,
                                     double thickness, double enhancement) {
  const double depth_squared = ice_level_depth_squared(n), inverse = ice_exponent_inverse(n);
  const double thinnest = 1e-3; /* [m] */
  const double rate = 1.5 * shape.twice_area / ice_greater(thickness, thinnest);
  const double easing = enhancement == 1 ? 1 : pow(enhancement, -2 * inverse / (1 + inverse));
  const ice_shear shear = {stiffness / (3 * depth_squared), depth_squared * rate * rate * easing};
  return shear;
}

/* How the speed divides. */
typedef struct {
  double ratio;     /* of sliding to shear: R = x / (1 - x) */
  double bed_slope; /* ice_drag_slope() at that sliding speed */
} ice_split;

ICE_POINTWISE double ice_cube(double x) { return x * x * x; }

ICE_POINTWISE double ice_cube_root(double x) {
  const double inverse = ice_inverse_cube_root(x);
  return x * inverse * inverse;
}

/* A bed without drag, or a frozen one, is one at either end of this range. A NaN, as from a
 * triangle without ice, counts as the first. */
ICE_POINTWISE double ice_within_range(double x) {
  return ice_greater(ice_lesser(x, 1e100), 1e-100);
}

/* For n = 3 the cubes of the stresses are rational in R. With y = 1 + R, most laws give
 *
 *   R (y^3 + kappa y - a - b) = b
 *
 * That is convex, and both starts lie beyond its root, so a fixed number of Newton steps gets there
 * to rounding. Without a branch, a CPU can take them in vectors. */
ICE_POINTWISE ice_split ice_split_by_quartic(double kappa, double a, double b) {
  const double square = 3 + kappa, linear = 1 + kappa - a - b; /* the terms in R^2 and in R */
  const double sum = fabs(linear) + sqrt(linear * linear + 4 * square * b);
  const double near = (linear > 0 ? 2 * b : sum) / (linear > 0 ? sum : 2 * square);
  double R = ice_lesser(near, ice_cube_root(a + b));
  ICE_UNROLL
  for (int step = 0; step < 7; step++) {
    const double rise = R * (square + R * (6 + 3 * R));
    R = (R * rise + b) / (rise + (linear + R * (square + R * (3 + R))));
  }
  const ice_split split = {R, b * (1 + R) / (3 * (a * R + b * (1 + R)))};
  return split;
}

/* The same for linear drag: R^3 (1 + kappa / y^2) = b. */
ICE_POINTWISE ice_split ice_split_by_quintic(double kappa, double b) {
  const double least_cubed = b / (1 + kappa);
  double R = ice_lesser(ice_cube_root(b), ice_cube_root(least_cubed) + least_cubed);
  ICE_UNROLL
  for (int step = 0; step < 5; step++) {
    const double y = 1 + R, y3 = ice_cube(y);
    R -= (ice_cube(R) * (y3 + kappa * y) - b * y3) / (R * R * (3 * y3 + kappa * (3 + R)));
  }
  const ice_split split = {R, 1};
  return split;
}

ICE_POINTWISE bool ice_split_is_polynomial(ice_laws laws) {
  return laws.n.kind == ICE_EXPONENT_THREE &&
         (laws.drag.m.kind == ICE_EXPONENT_THREE ||
          (laws.drag.m.kind == ICE_EXPONENT_ONE && laws.drag.form != ICE_DRAG_SATURATING));
}

/* Whether a capped law is at its limit: so it is, if shear would take more stress than that to
 * carry what the bed leaves as it begins to yield. */
ICE_POINTWISE bool ice_bed_yields(ice_laws laws, ice_drag drag, ice_shear shear,
                                  double rate_squared, double speed) {
  if (laws.drag.form != ICE_DRAG_CAPPED) return false;
  const ice_exponent m = laws.drag.m;
  const double level = drag.limit / drag.strength;
  const double left = speed - (m.kind == ICE_EXPONENT_ONE     ? level
                               : m.kind == ICE_EXPONENT_THREE ? ice_cube(level)
                                                              : pow(level, 1 / m.inverse));
  const double d = ice_greater(left, 0);
  return 2 * shear.stiffness * shear.gamma * d *
             ice_power_law_ratio(rate_squared + shear.gamma * d * d, laws.n) >
         drag.limit;
}

ICE_POINTWISE ice_split ice_split_by_polynomial(ice_laws laws, ice_drag drag, ice_shear shear,
                                                double rate_squared, double speed) {
  const bool yields = ice_bed_yields(laws, drag, shear, rate_squared, speed);
  const double inverse_rate_squared = 1 / rate_squared;
  const double kappa = shear.gamma * speed * speed * inverse_rate_squared;
  const double per_speed = /* the cube of the two stresses' ratio, but for the powers of U and y */
      ice_cube(2 * shear.stiffness * shear.gamma / (yields ? drag.limit : drag.strength)) *
      inverse_rate_squared;
  if (laws.drag.m.kind == ICE_EXPONENT_ONE && !yields)
    return ice_split_by_quintic(kappa, ice_within_range(per_speed));
  const double b = per_speed * speed * speed, a = b * speed;
  const bool saturates = laws.drag.form == ICE_DRAG_SATURATING;
  return ice_split_by_quartic(kappa, yields || saturates ? ice_within_range(a) : 0,
                              ice_within_range(yields      ? 0
                                               : saturates ? b * drag.limit
                                                           : b));
}

/* For any exponents: Halley's method on the logarithms of R and of the stresses, in which both laws
 * are nearly straight. It takes about three steps, and what is left after one is its cube. A step
 * that leaves the bracket halves that instead. */
ICE_SELDOM ice_split ice_split_by_iteration(ice_laws laws, ice_drag drag, ice_shear shear,
                                            double rate_squared, double speed) {
  const double widest = 80, softening = 1 - ice_exponent_inverse(laws.n);
  const ice_split frozen = {exp(-widest), 1};
  if (drag.strength == ICE_UNYIELDING) return frozen;
  const bool yields = ice_bed_yields(laws, drag, shear, rate_squared, speed);
  const bool saturates = laws.drag.form == ICE_DRAG_SATURATING;
  const double power = yields ? 0 : ice_exponent_inverse(laws.drag.m);
  const double level = ice_greater(drag.limit, 1e-20 * speed); /* so that sliding has a slope */
  const double factor = 2 * shear.stiffness * shear.gamma / (yields ? drag.limit : drag.strength);
  ice_split split = {exp(widest), power};
  if (!(factor < INFINITY)) return split; /* there is no drag */

  const double log_factor = log(factor), log_speed = log(speed), small = 2e-5;
  double t = 0, low = -widest, high = widest;
  split.ratio = 1;
  for (bool is_close = false;;) {
    const double shearing = 1 / (1 + split.ratio), x = split.ratio * shearing, d = shearing * speed;
    const double saturation = saturates ? x * speed / (x * speed + level) : 0;
    if (saturates) split.bed_slope = power * level / (x * speed + level);
    if (is_close) return split;
    const double z = rate_squared + shear.gamma * d * d, of_shear = shear.gamma * d * d / z;
    const double log_d = log_speed + log(shearing), shear_slope = 1 - softening * of_shear;
    const double residual = log_factor + log_d - 0.5 * softening * log(z) -
                            power * (saturates ? log(saturation) : t + log_d);
    const double slope = split.bed_slope * shearing + shear_slope * x;
    const double curvature =
        x * (2 * softening * of_shear * (1 - of_shear) * x + shear_slope * shearing) -
        split.bed_slope * shearing * (x + saturation * shearing);
    const double step =
        residual / ice_greater(slope + 0.5 * residual * curvature / slope, 0.5 * slope);
    *(residual > 0 ? &low : &high) = t;
    const bool is_small = fabs(residual) <= small * slope;
    is_close = is_small || !(high - low > 1e-8) || isnan(step);
    t = is_small || (t + step > low && t + step < high) ? t + step : (low + high) / 2;
    split.ratio = exp(t);
  }
}

typedef struct {
  double sliding, shearing; /* x and 1 - x */
  double beta;              /* drag force over U [N s m^-1] */
  double weight;            /* of the lower level, as for ice_membrane_forces() */
  double stiffness;         /* of that level; see ice_solve_column() */
  double stretching;        /* E / z */
  double shear_softening;   /* 1 - d ln(tau) / d ln(d) */
  /* How ln(d) answers, the other held: to the logarithm of the bed's drag, and to that of U. */
  double by_bed, by_speed;
} ice_column_flow;

/* `rate_squared` is E, and neither it nor `speed` may be zero. A column without drag is one without
 * shear, and is given no stiffness, so that it adds exactly nothing. */
ICE_POINTWISE ice_column_flow ice_solve_column(ice_laws laws, ice_drag drag, ice_shear shear,
                                               double rate_squared, double speed) {
  shear.stiffness = drag.strength != 0 ? shear.stiffness : 0;
  const ice_split split = ice_split_is_polynomial(laws)
                              ? ice_split_by_polynomial(laws, drag, shear, rate_squared, speed)
                              : ice_split_by_iteration(laws, drag, shear, rate_squared, speed);
  ice_column_flow flow;
  flow.shearing = 1 / (1 + split.ratio);
  flow.sliding = split.ratio * flow.shearing;
  const double d = flow.shearing * speed, of_shear = shear.gamma * d * d;
  const double z = rate_squared + of_shear, inverse_z = 1 / z;
  flow.stiffness = shear.stiffness;
  flow.weight = shear.stiffness * ice_power_law_ratio(z, laws.n);
  flow.beta = 2 * shear.gamma * flow.weight * flow.shearing;
  flow.stretching = rate_squared * inverse_z;
  flow.shear_softening = (1 - ice_exponent_inverse(laws.n)) * of_shear * inverse_z;
  const double inverse =
      1 / (split.bed_slope * flow.shearing + (1 - flow.shear_softening) * flow.sliding);
  flow.by_bed = flow.sliding * inverse;
  flow.by_speed = split.bed_slope * inverse;
  return flow;
}

/* The power of U that drag follows while the horizontal strain rate is held. */
ICE_POINTWISE double ice_column_slope(ice_column_flow flow) {
  return (1 - flow.shear_softening) * flow.by_speed;
}

/* By what share of U the surface is faster than the mean. The profile of shear goes from Glen's,
 * with (n + 2) / (n + 1) at the top, to a parabola as stretching takes over the viscosity. */
ICE_POINTWISE double ice_surface_excess(ice_column_flow flow, ice_exponent n) {
  const double inverse = ice_exponent_inverse(n), of_glen = inverse / (1 + inverse);
  return flow.shearing * (of_glen + (0.5 - of_glen) * sqrt(flow.stretching));
}

#endif
