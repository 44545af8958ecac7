/* The choices and constants that, with the fields, fix the equations. */
#ifndef ICE_PHYSICS_SETTINGS_H
#define ICE_PHYSICS_SETTINGS_H

#include "base/types.h"

typedef enum {
#define ICE_FRICTION_LAW(law, ...) law,
#include "physics/friction/list.h"
} ice_friction_law;

typedef enum {
#define ICE_CALVING_LAW(law, ...) law,
#include "physics/calving/list.h"
} ice_calving_law;

/* What varies linearly between vertices: the coefficient, or its square root as in ISSM. */
typedef enum { ICE_INTERPOLATE_LINEAR, ICE_INTERPOLATE_SQRT } ice_interpolation;

/* The water pressure under the ice, where no effective pressure is prescribed. */
typedef enum {
  ICE_WATER_OCEAN,        /* the sea's, and none above sea level */
  ICE_WATER_SIGNED_OCEAN, /* the same, but negative above sea level */
  ICE_WATER_NONE,
} ice_water_pressure;

/* The drag on a triangle that the grounding line crosses. */
typedef enum {
  ICE_SUBELEMENT_1,     /* the whole triangle's, times the grounded fraction */
  ICE_SUBELEMENT_2,     /* integrated over the grounded part */
  ICE_WHOLE_ELEMENTS,   /* none, unless what floats is a negligible sliver */
  ICE_GROUNDED_CORNERS, /* none, unless the ocean level set is positive at every corner */
  ICE_TOUCHING_CORNERS, /* none, unless it is positive or zero at every corner */
} ice_grounding_scheme;

/* The melt on a triangle that the grounding line crosses. */
typedef enum {
  ICE_NO_MELT,   /* that of grounded ice, unless what is grounded is a negligible sliver */
  ICE_FULL_MELT, /* that of floating ice, unless what floats is one */
  ICE_MELT_1,    /* the two, blended by the grounded fraction */
  ICE_MELT_2,    /* each integrated over its own part */
} ice_melt_scheme;

typedef enum { ICE_ALL_FRONTS_MELT, ICE_GROUNDED_FRONTS_MELT } ice_melting_fronts;

typedef enum { ICE_SHALLOW_SHELF, ICE_VERTICAL_SHEAR } ice_flow_model;

/* Where an inversion fits the hardness. */
typedef enum { ICE_FIT_EVERYWHERE, ICE_FIT_AFLOAT, ICE_FIT_NOWHERE } ice_fitted_ice;

typedef struct {
  double ice_density, water_density; /* [kg m^-3] */
  double gravity;                    /* [m s^-2] */
  double strain_rate_floor;          /* keeps the viscosity of ice at rest finite [s^-1] */
  double speed_floor;                /* keeps the drag coefficient finite [m s^-1] */
  double pressure_limit;             /* least effective pressure, as a share of the overburden */
  ice_flow_model flow_model;
  ice_friction_law friction_law;
  ice_interpolation interpolation;
  ice_water_pressure water_pressure;
  ice_grounding_scheme grounding;
  ice_melt_scheme melt;
  double min_thickness; /* that ice can thin to [m] */
  ice_calving_law calving_law;
  ice_melting_fronts melting_fronts;
  double max_calving_rate; /* 0 if there is no limit [m s^-1] */
} ice_physics;

ICE_POINTWISE bool ice_shears(const ice_physics *physics) {
  return physics->flow_model == ICE_VERTICAL_SHEAR;
}

#endif
