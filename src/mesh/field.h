/* What each field is called, what it measures, which values it may take, and which
 * friction laws read it. */
#ifndef ICE_MESH_FIELD_H
#define ICE_MESH_FIELD_H

#include "base/units.h"
#include "physics/glacier.h"

typedef enum {
  ICE_FINITE,
  ICE_NOT_NEGATIVE,
  ICE_POSITIVE,
  ICE_FINITE_OR_NAN,
  ICE_NOT_NEGATIVE_OR_NAN
} ice_value_rule;

static inline bool ice_rule_allows_nan(ice_value_rule rule) { return rule >= ICE_FINITE_OR_NAN; }

typedef struct {
  const char *name; /* in files and in expressions */
  const char *key;  /* in decks */
  ice_quantity quantity;
  ice_value_rule rule;
  ice_location needed_at; /* where the equations read it; ICE_ABSENT if either place will do */
  const char *long_name;
  const char *standard_name; /* CF's, or NULL */
  const char *preset;        /* the default, as a deck would write it, or NULL */
  bool allows_auto;          /* in a deck, since it can be derived from other fields */
} ice_field_info;

extern const ice_field_info ice_field_table[ICE_FIELDS];

/* What a model with vertical shear has beside vx and vy: those at the surface, then at the base. */
enum { ICE_LEVEL_VELOCITIES = 4 };
extern const ice_field_info ice_level_velocities[ICE_LEVEL_VELOCITIES];

/* The field that files and expressions call `name`, or ICE_FIELDS. */
ice_field_id ice_field_named(const char *name);

/* Pa^pressure (m/s)^(speed/m); or with `less_r`, Pa^(pressure - r) (m/s)^(speed/m). */
typedef struct {
  int pressure, speed;
  bool less_r;
} ice_friction_unit;

/* What a friction law says of itself, in physics/friction/. */
typedef struct {
  bool needs[ICE_FIELDS];             /* every law needs friction.exponent, and need not say so */
  bool reads_pressure;                /* the effective pressure, be it prescribed or worked out */
  ice_friction_unit unit[ICE_FIELDS]; /* of each ICE_UNIT_LAW_CONSTANT that it needs */
} ice_friction_info;

extern const ice_friction_info ice_friction_table[]; /* by ice_friction_law */

static inline bool ice_friction_needs(ice_friction_law law, ice_field_id id) {
  return ice_friction_table[law].needs[id];
}

/* The field that sets the size of a law's drag, and that an inversion fits. */
static inline ice_field_id ice_friction_scale(ice_friction_law law) {
  return ice_friction_needs(law, ICE_FIELD_FRICTION_COEFFICIENT) ? ICE_FIELD_FRICTION_COEFFICIENT
                                                                 : ICE_FIELD_COULOMB;
}

/* Whether some friction law reads it. */
bool ice_field_is_of_friction(ice_field_id id);

/* Whether a field belongs to some friction law but not to this one, or to shear that is off. */
bool ice_field_is_idle(const ice_physics *physics, ice_field_id id);

static inline ice_field ice_field_uniform(double value) {
  return (ice_field){.location = ICE_UNIFORM, .uniform = value, .values = NULL};
}

/* How far below 0 single precision can put a value of a field that reaches `largest`. A thickness
 * is the difference of elevations, which may be far larger than itself. */
static inline double ice_field_rounding(ice_quantity quantity, double largest) {
  return quantity == ICE_UNIT_LENGTH ? 1e-3 : 1e-7 * largest;
}

static inline double ice_field_round_up(double value, ice_quantity quantity, double largest) {
  return value < 0 && value >= -ice_field_rounding(quantity, largest) ? 0 : value;
}

/* Leaves it absent. */
void ice_field_free(ice_field *field);

#endif
