/* The direction of a Gauss-Newton step. All collective. */
#ifndef ICE_INVERSION_DIRECTION_H
#define ICE_INVERSION_DIRECTION_H

#include "inversion/inversion.h"

/* For controls whose velocity is known. `direction` starts as zeros. Returns the fall in the cost
 * that it promises, and stops short once that is over `possible`, or at an interrupt. */
double ice_direction_find(ice_inversion *inversion, double possible, ice_vec2f *direction,
                          ice_error *err);

/* Of two arrays like the controls. */
double ice_controls_dot(const ice_system *system, const ice_vec2f *a, const ice_vec2f *b,
                        ice_error *err);
void ice_controls_combine(const ice_system *system, ice_vec2f *out, double of_a, const ice_vec2f *a,
                          double of_b, const ice_vec2f *b);

#endif
