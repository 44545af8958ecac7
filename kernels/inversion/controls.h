/* The unknowns of an inversion. Each vertex has a pair of controls, (p, q):
 *
 *   friction = first guess * exp(p)
 *   hardness = first guess * exp(b tanh(q / 3b))
 *
 * So both stay positive, and the hardness within a factor exp(b). The 3 lets one prior serve for
 * both: the hardness of real ice varies far less than its friction does. */
#ifndef ICE_INVERSION_CONTROLS_H
#define ICE_INVERSION_CONTROLS_H

#include "fields/sheet.h"

#define ICE_HARDNESS_RESTRAINT 3.0

/* An inversion as loops see it. */
typedef struct {
  ice_sheet sheet;
  ice_field_id friction; /* the field that p scales, or ICE_FIELDS for none */
  ice_fitted_ice hardness;
  double bound;                       /* b */
  double error_floor, relative_error; /* [m s^-1], and a share of the speed */
  double reach;                       /* over which the prior forgets a change [m] */
  double smoothing;                   /* the length that weighs the prior [m] */

  /* For each vertex. */
  ice_vec2 *first;      /* guess of the friction and the hardness */
  ice_vec2 *by_control; /* the derivatives of those fields by their controls */
  ice_vec2f *controls;
  ice_vec2 *observed; /* [m s^-1] */
  double *error;      /* as given, and after the survey all that is allowed for [m s^-1] */

  /* For each owned vertex. */
  double *area;          /* of ice whose velocity is known and not prescribed; else 0 [m^2] */
  double *surface_ratio; /* see ice_profile; NULL unless the ice shears */
  double *misfit;        /* NaN without such an area [m s^-1] */
} ice_fit;

/* A third of each triangle at an owned vertex, with ice or without [m^2]. */
ICE_POINTWISE double ice_vertex_area(const ice_sheet *sheet, ice_local v) {
  double area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    area += ice_sheet_shape(sheet, ice_element_from(sheet, k)).twice_area / 6;
  return area;
}

ICE_POINTWISE bool ice_fits_hardness_at(const ice_fit *fit, ice_local v) {
  return fit->hardness == ICE_FIT_EVERYWHERE ||
         (fit->hardness == ICE_FIT_AFLOAT && !ice_is_grounded(&fit->sheet, v));
}

/* How far the hardness has gone towards its bound, from -1 to 1. */
ICE_POINTWISE double ice_hardening(const ice_fit *fit, ice_local v) {
  if (!ice_fits_hardness_at(fit, v)) return 0;
  return tanh(fit->controls[v].y / (ICE_HARDNESS_RESTRAINT * fit->bound));
}

/* For every vertex. */
ICE_POINTWISE void ice_keep_first_guess(const ice_fit *fit, ice_local v) {
  if (fit->friction != ICE_FIELDS) fit->first[v].x = ice_sheet_at(&fit->sheet, fit->friction, v);
  if (fit->hardness != ICE_FIT_NOWHERE)
    fit->first[v].y = ice_sheet_at(&fit->sheet, ICE_FIELD_GLEN_HARDNESS, v);
}

/* For every vertex: sets the fields that are fitted. */
ICE_POINTWISE void ice_apply_controls(const ice_fit *fit, ice_local v) {
  const double friction = fit->first[v].x * exp((double)fit->controls[v].x);
  const double hardening = ice_hardening(fit, v);
  const double hardness = fit->first[v].y * exp(fit->bound * hardening);
  if (fit->friction != ICE_FIELDS) ice_sheet_values(&fit->sheet, fit->friction)[v] = friction;
  if (fit->hardness != ICE_FIT_NOWHERE)
    ice_sheet_values(&fit->sheet, ICE_FIELD_GLEN_HARDNESS)[v] = hardness;
  const ice_vec2 by_control = {friction,
                               ice_fits_hardness_at(fit, v)
                                   ? hardness * (1 - hardening * hardening) / ICE_HARDNESS_RESTRAINT
                                   : 0};
  fit->by_control[v] = by_control;
}

/* A step of the line search. */
typedef struct {
  const ice_vec2f *from, *direction;
  ice_vec2f *to;
  float length;
} ice_trial;

/* No field changes more than e-fold at once, as the linearisation holds no further. */
ICE_POINTWISE void ice_try_controls(const ice_trial *job, ice_local v) {
  const float p = job->length * job->direction[v].x, q = job->length * job->direction[v].y;
  const float most = (float)ICE_HARDNESS_RESTRAINT;
  const ice_vec2f to = {job->from[v].x + fminf(fmaxf(p, -1), 1),
                        job->from[v].y + fminf(fmaxf(q, -most), most)};
  job->to[v] = to;
}

/* Two arrays like the controls. */
typedef struct {
  const ice_vec2f *a, *b;
  float of_a, of_b;
  ice_vec2f *out;
} ice_combination;

ICE_POINTWISE void ice_combine_controls(const ice_combination *job, ice_local v) {
  const ice_vec2f a = job->a[v], b = job->b[v];
  const ice_vec2f sum = {job->of_a * a.x + job->of_b * b.x, job->of_a * a.y + job->of_b * b.y};
  job->out[v] = sum;
}

ICE_POINTWISE double ice_dot_controls(const ice_combination *job, ice_local v) {
  return (double)job->a[v].x * job->b[v].x + (double)job->a[v].y * job->b[v].y;
}

#endif
