/* Basal friction. With U the speed, every law takes one of three forms:
 *
 *   power        tau = strength U^(1/m)
 *   capped       tau = min(strength U^(1/m), limit)
 *   saturating   tau = strength (U / (U + limit))^(1/m)
 *
 * So a law is a recipe for two numbers that don't depend on velocity, and sweeps see only those. */
#ifndef ICE_PHYSICS_FRICTION_H
#define ICE_PHYSICS_FRICTION_H

#include "physics/glacier.h"
#include "physics/membrane.h"

typedef enum { ICE_DRAG_POWER, ICE_DRAG_CAPPED, ICE_DRAG_SATURATING } ice_drag_form;

/* The bed around one quadrature point. Stresses are multiplied by the area that it stands for. */
typedef struct {
  double strength, limit;
} ice_drag;

ICE_POINTWISE ice_drag_form ice_friction_form(ice_friction_law law) {
  switch (law) {
  case ICE_WEERTMAN:
  case ICE_BUDD: return ICE_DRAG_POWER;
  case ICE_BUDD_COULOMB:
  case ICE_TSAI: return ICE_DRAG_CAPPED;
  default: return ICE_DRAG_SATURATING;
  }
}

/* Whether a law reads a field of its own. */
ICE_POINTWISE bool ice_friction_needs(ice_friction_law law, ice_field_id id) {
  switch (id) {
  case ICE_FIELD_FRICTION_EXPONENT: return true;
  case ICE_FIELD_FRICTION_COEFFICIENT: return law != ICE_REGULARIZED_COULOMB_PRESSURE;
  case ICE_FIELD_PRESSURE_EXPONENT: return law == ICE_BUDD || law == ICE_BUDD_COULOMB;
  case ICE_FIELD_COULOMB:
    return ice_friction_form(law) != ICE_DRAG_POWER && law != ICE_REGULARIZED_COULOMB;
  case ICE_FIELD_THRESHOLD_SPEED: return law == ICE_REGULARIZED_COULOMB;
  case ICE_FIELD_THRESHOLD_FACTOR: return law == ICE_REGULARIZED_COULOMB_PRESSURE;
  default: return false;
  }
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

/* The weight of the ice less the pressure of the water beneath it [Pa]. */
ICE_POINTWISE double ice_effective_pressure(const ice_glacier *glacier, ice_element element,
                                            ice_corners point) {
  const ice_physics *physics = &glacier->physics;
  const double overburden = physics->ice_density * physics->gravity *
                            ice_glacier_at(glacier, ICE_FIELD_THICKNESS, element, point);
  double depth = ice_glacier_at(glacier, ICE_FIELD_SEA_LEVEL, element, point) -
                 ice_glacier_at(glacier, ICE_FIELD_BASE, element, point);
  if (physics->water_pressure == ICE_WATER_OCEAN) depth = fmax(depth, 0.0);
  if (physics->water_pressure == ICE_WATER_NONE) depth = 0;
  const double pressure =
      glacier->fields[ICE_FIELD_EFFECTIVE_PRESSURE].location == ICE_ABSENT
          ? overburden - physics->water_density * physics->gravity * depth
          : ice_glacier_at(glacier, ICE_FIELD_EFFECTIVE_PRESSURE, element, point);
  return fmax(pressure, physics->pressure_limit * overburden);
}

/* The laws. `area` is what the point stands for [m^2]. */
ICE_POINTWISE ice_drag ice_friction_at(const ice_glacier *glacier, ice_element element,
                                       ice_corners point, double area) {
  const double c = ice_friction_field_at(glacier, ICE_FIELD_FRICTION_COEFFICIENT, element, point);
  const double m = ice_field_at(&glacier->fields[ICE_FIELD_FRICTION_EXPONENT], element.face);
  const double r = ice_field_at(&glacier->fields[ICE_FIELD_PRESSURE_EXPONENT], element.face);
  const double pressure = ice_effective_pressure(glacier, element, point);
  const double coulomb =
      ice_friction_field_at(glacier, ICE_FIELD_COULOMB, element, point) * pressure;
  ice_drag drag = {0, 0};
  switch (glacier->physics.friction_law) {
  case ICE_WEERTMAN: drag.strength = area * c; break;
  case ICE_BUDD:
  case ICE_BUDD_COULOMB:
    drag.strength = area * c * (r == 1 ? pressure : pow(pressure, r));
    drag.limit = area * coulomb;
    break;
  case ICE_TSAI:
    drag.strength = area * c;
    drag.limit = area * coulomb;
    break;
  case ICE_SCHOOF:
    if (c == 0) break;
    drag.strength = area * coulomb;
    drag.limit = fmin(pow(coulomb / c, m), 1e200); /* an all but zero c must not overflow */
    break;
  case ICE_REGULARIZED_COULOMB:
    drag.limit = ice_glacier_at(glacier, ICE_FIELD_THRESHOLD_SPEED, element, point);
    drag.strength = area * c * pow(drag.limit, 1 / m);
    break;
  case ICE_REGULARIZED_COULOMB_PRESSURE:
    drag.strength = area * coulomb;
    drag.limit =
        pow(ice_glacier_at(glacier, ICE_FIELD_THRESHOLD_FACTOR, element, point) * pressure, m);
    break;
  }
  return drag;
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

/* Adds the drag at one point of a triangle to the resistance at its corners. */
ICE_POINTWISE void ice_add_drag(ice_resistance *resistance, ice_drag_law law, ice_drag drag,
                                ice_corners point, ice_corner_vectors velocity) {
  const double u = ice_interpolate(velocity.x, point), v = ice_interpolate(velocity.y, point);
  const double beta =
      ice_drag_coefficient(law, drag, u * u + v * v + law.speed_floor * law.speed_floor);
  const float bound = (float)(beta * ice_power_law_steepness(law.m));
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    resistance->force.x.at[i] += point.at[i] * (beta * u);
    resistance->force.y.at[i] += point.at[i] * (beta * v);
    resistance->bound_x[i] += (float)point.at[i] * bound;
    resistance->bound_y[i] += (float)point.at[i] * bound;
  }
}

#endif
