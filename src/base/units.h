/* Units at the edges of the program. Everything inside is SI. */
#ifndef ICE_BASE_UNITS_H
#define ICE_BASE_UNITS_H

#include "base/error.h"

/* What a number measures, with the unit that it has when none is written: its deck unit. */
typedef enum {
  ICE_UNIT_PURE_NUMBER,
  ICE_UNIT_LENGTH,       /* m */
  ICE_UNIT_AREA,         /* m2 */
  ICE_UNIT_SPEED,        /* m/yr */
  ICE_UNIT_MASS_BALANCE, /* m/yr of ice, which may be given as a mass or as water */
  ICE_UNIT_STRAIN_RATE,  /* 1/yr */
  ICE_UNIT_MODEL_TIME,   /* yr */
  ICE_UNIT_YEAR_LENGTH,  /* s */
  ICE_UNIT_WALL_TIME,    /* s, but it must be written */
  ICE_UNIT_DENSITY,      /* kg/m3 */
  ICE_UNIT_ACCELERATION, /* m/s2 */
  ICE_UNIT_PRESSURE,     /* Pa */
  ICE_UNIT_VISCOSITY,    /* Pa s */
  ICE_UNIT_HARDNESS,     /* Pa s^(1/n) */
  ICE_UNIT_LAW_CONSTANT, /* SI, in whatever combination a friction law needs */
  ICE_UNIT_LENGTH_TIME,  /* m s */
  ICE_UNIT_LEVELSET,     /* any: only signs and ratios matter */
} ice_quantity;

/* The constants of a run that some units depend on. */
typedef struct {
  double year;        /* [s] */
  double ice_density; /* [kg m^-3] */
} ice_unit_basis;

/* For units that depend on neither, and for checking only the spelling of one. */
static const ice_unit_basis ICE_ANY_BASIS = {1, 1};

/* The deck unit, as we write it into files; NULL where no one spelling is right. */
const char *ice_deck_unit(ice_quantity quantity);

/* The SI value of one deck unit. `year` is in seconds. */
double ice_deck_unit_factor(ice_quantity quantity, double year);

/* The SI value of one `unit`; NULL or "" means the deck unit. A unit that is unknown, or that
 * measures something else, is refused by name. The caller adds the place to the message. */
ice_status ice_unit_factor(ice_quantity quantity, const char *unit, ice_unit_basis basis,
                           double *factor, ice_error *err);

/* Finds the first quantity that `unit` measures. False if there is none, or the unit is unknown. */
bool ice_unit_identify(const char *unit, ice_quantity *quantity);

/* The unit of a law's constant, as powers of a pressure and of a speed or a time. */
typedef struct {
  double exponent; /* the law's n or m */
  double pressure, speed, time;
} ice_law_unit;

/* Whether `unit` has those powers, or says nothing of its powers, as "SI" and "1" do. */
bool ice_unit_fits_law(const char *unit, ice_law_unit law);

/* In SI, as a deck would write it. The caller frees it. */
char *ice_law_unit_text(ice_law_unit law);

/* Whether numbers in it can only stand as they are: it names no unit, or one of something that has
 * no deck unit here, such as a temperature. */
bool ice_unit_needs_no_conversion(const char *unit);

#endif
