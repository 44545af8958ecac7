/* The powers in the flow and friction laws. */
#ifndef ICE_PHYSICS_POWER_H
#define ICE_PHYSICS_POWER_H

#include "physics/field.h"

#include <math.h>
#include <string.h>

/* Exponents of 1 and 3 are the usual ones, and need no pow(). */
typedef enum { ICE_EXPONENT_ANY, ICE_EXPONENT_ONE, ICE_EXPONENT_THREE } ice_exponent_kind;

typedef struct {
  ice_exponent_kind kind;
  double inverse; /* 1/n or 1/m; read only if the kind is ICE_EXPONENT_ANY */
} ice_exponent;

ICE_POINTWISE ice_exponent_kind ice_exponent_kind_of(const ice_field *exponent) {
  if (exponent->location != ICE_UNIFORM) return ICE_EXPONENT_ANY;
  return exponent->uniform == 3   ? ICE_EXPONENT_THREE
         : exponent->uniform == 1 ? ICE_EXPONENT_ONE
                                  : ICE_EXPONENT_ANY;
}

ICE_POINTWISE ice_exponent ice_element_exponent(const ice_field *exponent, ice_element element) {
  const ice_exponent n = {ice_exponent_kind_of(exponent), 1 / ice_field_at(exponent, element.face)};
  return n;
}

ICE_POINTWISE double ice_exponent_inverse(ice_exponent n) {
  return n.kind == ICE_EXPONENT_ONE ? 1 : n.kind == ICE_EXPONENT_THREE ? 1.0 / 3 : n.inverse;
}

/* x^(-1/3) of a positive, normal x, to about one rounding, without branches or divisions.
 *
 * The bits of a double are roughly its logarithm, so dividing them by -3 lands within 4%. With
 * h = 1 - x y^3 the answer is y (1 - h)^(-1/3); its series is summed twice. */
ICE_POINTWISE double ice_inverse_cube_root(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  bits = (uint64_t)(0x553ef0ff - (uint32_t)(((bits >> 32) * 0x55555556) >> 32)) << 32;
  double y;
  memcpy(&y, &bits, sizeof y);
  ICE_UNROLL
  for (int pass = 0; pass < 2; pass++) {
    const double h = 1 - (x * y) * (y * y);
    y += y * h * (1.0 / 3 + h * (2.0 / 9 + h * (14.0 / 81)));
  }
  return y;
}

/* s^(1/n) / s, from the square of s: how a power law's stress relates to its rate. */
ICE_POINTWISE double ice_power_law_ratio(double square, ice_exponent n) {
  if (n.kind == ICE_EXPONENT_ONE) return 1;
  if (n.kind == ICE_EXPONENT_THREE) return ice_inverse_cube_root(square);
  return pow(square, 0.5 * n.inverse - 0.5);
}

/* At most how many times steeper a power law is than its secant through the origin. */
ICE_POINTWISE double ice_power_law_steepness(ice_exponent n) {
  return n.kind == ICE_EXPONENT_ANY && n.inverse > 1 ? n.inverse : 1;
}

#endif
