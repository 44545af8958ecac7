/* Basal friction. With U the speed, every law takes one of three forms:
 *
 *   power        tau = strength U^(1/m)
 *   capped       tau = min(strength U^(1/m), limit)
 *   saturating   tau = strength (U / (U + limit))^(1/m)
 *
 * So a law is a recipe for two numbers that don't depend on velocity, and sweeps see only those.
 * Each law has a file in friction/, which also gives the adjoint its derivatives. */
#ifndef ICE_PHYSICS_FRICTION_H
#define ICE_PHYSICS_FRICTION_H

#include "physics/glacier.h"
#include "physics/membrane.h"

typedef enum { ICE_DRAG_POWER, ICE_DRAG_CAPPED, ICE_DRAG_SATURATING } ice_drag_form;

/* The bed around one quadrature point. Stresses are multiplied by the area that it stands for. */
typedef struct {
  double strength, limit;
} ice_drag;

ICE_POINTWISE ice_drag ice_drag_of(double strength, double limit) {
  const ice_drag drag = {strength, limit};
  return drag;
}

/* Whether it is the square root of a field that varies linearly between vertices. */
ICE_POINTWISE bool ice_interpolates_root(const ice_physics *physics, ice_field_id id) {
  return physics->interpolation == ICE_INTERPOLATE_SQRT &&
         (id == ICE_FIELD_FRICTION_COEFFICIENT ||
          (id == ICE_FIELD_COULOMB && physics->friction_law == ICE_BUDD_COULOMB));
}

ICE_POINTWISE double ice_friction_field_at(const ice_glacier *glacier, ice_field_id id,
                                           ice_element element, ice_corners point) {
  ice_corners value = ice_glacier_corners(glacier, id, element);
  if (!ice_interpolates_root(&glacier->physics, id)) return ice_interpolate(value, point);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) value.at[i] = sqrt(value.at[i]);
  const double root = ice_interpolate(value, point);
  return root * root;
}

/* The weight of the ice [Pa]. */
ICE_POINTWISE double ice_overburden(const ice_glacier *glacier, ice_element element,
                                    ice_corners point) {
  return glacier->physics.ice_density * glacier->physics.gravity *
         ice_glacier_at(glacier, ICE_FIELD_THICKNESS, element, point);
}

/* That less the pressure of the water beneath it [Pa]. */
ICE_POINTWISE double ice_effective_pressure(const ice_glacier *glacier, ice_element element,
                                            ice_corners point) {
  const ice_physics *physics = &glacier->physics;
  const double overburden = ice_overburden(glacier, element, point);
  double depth = ice_glacier_at(glacier, ICE_FIELD_SEA_LEVEL, element, point) -
                 ice_glacier_at(glacier, ICE_FIELD_BASE, element, point);
  if (physics->water_pressure == ICE_WATER_OCEAN) depth = ice_greater(depth, 0);
  if (physics->water_pressure == ICE_WATER_NONE) depth = 0;
  const double pressure =
      glacier->fields[ICE_FIELD_EFFECTIVE_PRESSURE].location == ICE_ABSENT
          ? overburden - physics->water_density * physics->gravity * depth
          : ice_glacier_at(glacier, ICE_FIELD_EFFECTIVE_PRESSURE, element, point);
  return ice_greater(pressure, physics->pressure_limit * overburden);
}

/* What a law knows of one quadrature point, in SI units. */
typedef struct {
  double area;       /* that the point stands for */
  double c, m, r, f; /* friction.coefficient, exponent, pressure_exponent and coulomb */
  double N;          /* the effective pressure */
  const ice_glacier *glacier;
  ice_element element;
  ice_corners point;
} ice_bed_point;

/* Any other field there. */
ICE_POINTWISE double ice_bed_field(ice_bed_point bed, ice_field_id id) {
  return ice_glacier_at(bed.glacier, id, bed.element, bed.point);
}

/* The derivative of f N by a field. */
ICE_POINTWISE double ice_coulomb_limit_by(ice_bed_point bed, ice_field_id field) {
  return field == ICE_FIELD_COULOMB ? bed.N : field == ICE_FIELD_EFFECTIVE_PRESSURE ? bed.f : 0;
}

#include "physics/friction/list.h"

ICE_POINTWISE ice_drag_form ice_friction_form(ice_friction_law law) {
#define ICE_FRICTION_LAW(constant, name, form, ...)                                                \
  if (law == (constant)) return form;
#include "physics/friction/list.h"
  return ICE_DRAG_POWER;
}

/* `area` is what the point stands for [m^2]. */
ICE_POINTWISE ice_bed_point ice_bed_at(const ice_glacier *glacier, ice_element element,
                                       ice_corners point, double area) {
  const ice_bed_point bed = {
      area,
      ice_friction_field_at(glacier, ICE_FIELD_FRICTION_COEFFICIENT, element, point),
      ice_field_at(&glacier->fields[ICE_FIELD_FRICTION_EXPONENT], element.face),
      ice_field_at(&glacier->fields[ICE_FIELD_PRESSURE_EXPONENT], element.face),
      ice_friction_field_at(glacier, ICE_FIELD_COULOMB, element, point),
      ice_effective_pressure(glacier, element, point),
      glacier,
      element,
      point};
  return bed;
}

ICE_POINTWISE bool ice_bed_is_frozen(ice_bed_point bed) {
  return ice_shears(&bed.glacier->physics) && ice_bed_field(bed, ICE_FIELD_FROZEN) > 0.5;
}

/* The strength of a frozen bed, which is too great to slide on in any of the forms. */
#define ICE_UNYIELDING 1e60

ICE_POINTWISE ice_drag ice_bed_drag(ice_bed_point bed) {
  if (ice_bed_is_frozen(bed)) {
    const bool is_capped = ice_friction_form(bed.glacier->physics.friction_law) == ICE_DRAG_CAPPED;
    return ice_drag_of(bed.area > 0 ? ICE_UNYIELDING : 0, is_capped ? ICE_UNYIELDING : 0);
  }
  ice_drag drag = {0, 0};
  switch (bed.glacier->physics.friction_law) {
#define ICE_FRICTION_LAW(constant, name, ...)                                                      \
  case constant:                                                                                   \
    drag = ice_##name##_drag(bed);                                                                 \
    break;

#include "physics/friction/list.h"
  }
  return drag;
}

ICE_POINTWISE ice_drag ice_friction_at(const ice_glacier *glacier, ice_element element,
                                       ice_corners point, double area) {
  return ice_bed_drag(ice_bed_at(glacier, element, point, area));
}

/* The derivative of the basal stress [Pa] by the value of a field at the point, at a speed that is
 * not zero. */
ICE_POINTWISE double ice_bed_stress_by(ice_bed_point bed, ice_field_id field, double speed) {
#define ICE_FRICTION_LAW(constant, name, ...)                                                      \
  if (bed.glacier->physics.friction_law == (constant))                                             \
    return ice_##name##_stress_by(bed, field, speed);
#include "physics/friction/list.h"
  return 0;
}

/* What a sweep needs to know of the law, beyond each point's ice_drag. */
typedef struct {
  ice_drag_form form;
  ice_exponent m;
  double speed_floor; /* [m s^-1] */
} ice_drag_law;

ICE_POINTWISE ice_drag_law ice_element_drag_law(const ice_glacier *glacier, ice_element element) {
  const ice_drag_law law = {
      ice_friction_form(glacier->physics.friction_law),
      ice_element_exponent(&glacier->fields[ICE_FIELD_FRICTION_EXPONENT], element),
      glacier->physics.speed_floor};
  return law;
}

/* The laws of a triangle. The tiled back ends compile their loops for several constant values. */
typedef struct {
  ice_exponent n;
  ice_drag_law drag;
  bool shears;
} ice_laws;

ICE_POINTWISE ice_laws ice_element_laws(const ice_glacier *glacier, ice_element element) {
  const ice_laws laws = {ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element),
                         ice_element_drag_law(glacier, element), ice_shears(&glacier->physics)};
  return laws;
}

ICE_POINTWISE double ice_floored_speed(ice_vec2 u, double floor) {
  return sqrt(u.x * u.x + u.y * u.y + floor * floor);
}

/* Drag force over speed [N s m^-1], from the square of a speed that is not zero. */
ICE_POINTWISE double ice_drag_coefficient(ice_drag_law law, ice_drag drag, double speed_squared) {
  if (law.form == ICE_DRAG_POWER) return drag.strength * ice_power_law_ratio(speed_squared, law.m);
  const double speed = sqrt(speed_squared);
  if (law.form == ICE_DRAG_CAPPED) {
    const double sliding = drag.strength * ice_power_law_ratio(speed_squared, law.m);
    const double yielding = drag.limit / speed;
    return sliding < yielding ? sliding : yielding;
  }
  if (law.m.kind == ICE_EXPONENT_THREE)
    return drag.strength * ice_inverse_cube_root(speed_squared * (speed + drag.limit));
  if (law.m.kind == ICE_EXPONENT_ONE) return drag.strength / (speed + drag.limit);
  return drag.strength * pow(speed / (speed + drag.limit), law.m.inverse) / speed;
}

/* The power of the speed that drag follows just there: d ln(tau) / d ln(U). */
ICE_POINTWISE double ice_drag_slope(ice_drag_law law, ice_drag drag, double speed_squared) {
  const double power = ice_exponent_inverse(law.m);
  if (law.form == ICE_DRAG_POWER) return power;
  const double speed = sqrt(speed_squared);
  if (law.form == ICE_DRAG_SATURATING) return power * drag.limit / (speed + drag.limit);
  return drag.strength * ice_power_law_ratio(speed_squared, law.m) * speed < drag.limit ? power : 0;
}

/* Adds a drag of `beta` times the velocity `u` at one point to the resistance at the corners. */
ICE_POINTWISE void ice_add_point_drag(ice_resistance *resistance, ice_drag_law law, double beta,
                                      ice_corners point, ice_vec2 u) {
  const float bound = (float)(beta * ice_power_law_steepness(law.m));
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    resistance->force.x.at[i] += point.at[i] * (beta * u.x);
    resistance->force.y.at[i] += point.at[i] * (beta * u.y);
    resistance->bound_x[i] += (float)point.at[i] * bound;
    resistance->bound_y[i] += (float)point.at[i] * bound;
  }
}

ICE_POINTWISE void ice_add_drag(ice_resistance *resistance, ice_drag_law law, ice_drag drag,
                                ice_corners point, ice_corner_vectors velocity) {
  const ice_vec2 u = ice_vector_at(velocity, point);
  const double speed_squared = u.x * u.x + u.y * u.y + law.speed_floor * law.speed_floor;
  ice_add_point_drag(resistance, law, ice_drag_coefficient(law, drag, speed_squared), point, u);
}

/* Six times a linear function at each ice_quadrature_point(). The weights are symmetric, so this
 * also turns forces at those points into six times the forces at the corners. */
ICE_POINTWISE ice_corners ice_sixfold_at_points(ice_corners value) {
  const double sum = value.at[0] + value.at[1] + value.at[2];
  const ice_corners sixfold = {
      {sum + 3 * value.at[0], sum + 3 * value.at[1], sum + 3 * value.at[2]}};
  return sixfold;
}

/* ice_add_drag() at each ice_quadrature_point(), in fewer operations. */
ICE_POINTWISE void ice_add_whole_drag(ice_resistance *resistance, ice_drag_law law,
                                      const ice_drag drag[3], ice_corner_vectors velocity) {
  const ice_corners u = ice_sixfold_at_points(velocity.x), v = ice_sixfold_at_points(velocity.y);
  ice_corner_vectors force;
  float bound[3];
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    const double square = (u.at[q] * u.at[q] + v.at[q] * v.at[q]) * (1.0 / 36);
    const double beta =
        ice_drag_coefficient(law, drag[q], square + law.speed_floor * law.speed_floor);
    force.x.at[q] = beta * u.at[q];
    force.y.at[q] = beta * v.at[q];
    bound[q] = (float)(beta * ice_power_law_steepness(law.m));
  }
  const ice_corners x = ice_sixfold_at_points(force.x), y = ice_sixfold_at_points(force.y);
  const float common = (bound[0] + bound[1] + bound[2]) * (1.0F / 6);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    resistance->force.x.at[i] += x.at[i] * (1.0 / 36);
    resistance->force.y.at[i] += y.at[i] * (1.0 / 36);
    resistance->bound_x[i] += common + 0.5F * bound[i];
    resistance->bound_y[i] += common + 0.5F * bound[i];
  }
}

#endif
