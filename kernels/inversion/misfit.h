/* How far the velocity is from the observed one. The cost of a misfit of z standard errors is
 * 4 (sqrt(1 + z^2 / 4) - 1): half its square while it is small, and 2 z when it is large, so that
 * outliers and what the model cannot fit have only so much pull. */
#ifndef ICE_INVERSION_MISFIT_H
#define ICE_INVERSION_MISFIT_H

#include "fields/geometry.h"
#include "inversion/controls.h"
#include "physics/sensitivity.h"

/* Areas [m^2], and a volume [m^3]. */
enum {
  ICE_SUM_ICE_AREA,
  ICE_SUM_ICE_VOLUME,
  ICE_SUM_OBSERVED_AREA,
  ICE_SUM_OBSERVED_GROUNDED_AREA,
  ICE_COVERAGE_SUMS
};

/* What a map shows beyond a front is not the glacier. */
ICE_POINTWISE bool ice_shows_ice(const ice_sheet *sheet, ice_local v) {
  return !ice_is_bare(sheet, v) && ice_touches_ice(sheet, v) &&
         !(sheet->has_front && ice_sheet_at(sheet, ICE_FIELD_ICE_LEVELSET, v) > 0);
}

/* For each owned vertex, once: sets its area and its error. */
ICE_POINTWISE void ice_survey_observations(const ice_fit *fit, ice_local v, double *sums) {
  const ice_sheet *sheet = &fit->sheet;
  const double speed = hypot(fit->observed[v].x, fit->observed[v].y);
  const double area = ice_shows_ice(sheet, v) ? ice_cell_area(sheet, v) : 0;
  const double given = isnan(fit->error[v]) ? 0 : fit->error[v];
  fit->area[v] = isnan(speed) || sheet->constraint[v] == ICE_DIRICHLET ? 0 : area;
  fit->error[v] = hypot(hypot(given, fit->error_floor), fit->relative_error * speed);
  sums[ICE_SUM_ICE_AREA] += area;
  sums[ICE_SUM_ICE_VOLUME] += area * ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v);
  sums[ICE_SUM_OBSERVED_AREA] += fit->area[v];
  sums[ICE_SUM_OBSERVED_GROUNDED_AREA] += ice_is_grounded(sheet, v) ? fit->area[v] : 0;
}

/* All zero at a vertex that is not observed. Observations are of the surface, whose ratio to the
 * mean speed lies between 1 and 1.5, and changes slowly. So derivatives take it as fixed. */
typedef struct {
  double size;     /* at the surface [m s^-1] */
  ice_vec2 excess; /* of the mean velocity over that which would match [m s^-1] */
  double cost;     /* times the area [m^2] */
  double weight;   /* the cost's derivative, over the excess [s^2] */
} ice_misfit;

ICE_POINTWISE ice_misfit ice_misfit_at(const ice_fit *fit, ice_local v) {
  ice_misfit misfit = {0, {0, 0}, 0, 0};
  if (fit->area[v] == 0) return misfit;
  const double ratio = fit->surface_ratio ? fit->surface_ratio[v] : 1;
  const double x = ratio * fit->sheet.velocity[v].x - fit->observed[v].x;
  const double y = ratio * fit->sheet.velocity[v].y - fit->observed[v].y;
  const double variance = fit->error[v] * fit->error[v];
  const double root = sqrt(1 + (x * x + y * y) / (4 * variance));
  misfit.size = sqrt(x * x + y * y);
  misfit.excess.x = x / ratio, misfit.excess.y = y / ratio;
  misfit.cost = 4 * fit->area[v] * (root - 1);
  misfit.weight = ratio * ratio * fit->area[v] / (variance * root);
  return misfit;
}

/* Over the observed area. */
enum { ICE_SUM_COST, ICE_SUM_MISFIT, ICE_SUM_MISFIT_SQUARED, ICE_MISFIT_SUMS };

ICE_POINTWISE void ice_measure_misfit(const ice_fit *fit, ice_local v, double *sums) {
  const ice_misfit misfit = ice_misfit_at(fit, v);
  fit->misfit[v] = fit->area[v] > 0 ? misfit.size : NAN;
  sums[ICE_SUM_COST] += misfit.cost;
  sums[ICE_SUM_MISFIT] += fit->area[v] * misfit.size;
  sums[ICE_SUM_MISFIT_SQUARED] += fit->area[v] * misfit.size * misfit.size;
}

/* The bed right under an owned vertex that has triangles. */
ICE_POINTWISE ice_bed_point ice_bed_under(const ice_sheet *sheet, ice_local v) {
  const ice_corners first_corner = {{1, 0, 0}};
  return ice_bed_at(&sheet->glacier, ice_element_from(sheet, sheet->corner_start[v]), first_corner,
                    1);
}

/* Likewise over the observed area. */
enum {
  ICE_SUM_SPEED, /* observed */
  ICE_SUM_ERROR,
  ICE_SUM_ALONG_X, /* the observed x velocity, counted the way that the modelled one points */
  ICE_SUM_ALONG_Y,
  ICE_SUM_AT_BOUND, /* 1 where the hardness is near its bound */
  ICE_SUM_IDLE_BED, /* 1 where ice is grounded, but its drag does not follow its control */
  ICE_REVIEW_SUMS
};

/* For each owned vertex: what tells whether a fit can be trusted. */
ICE_POINTWISE void ice_review_fit(const ice_fit *fit, ice_local v, double *sums) {
  const ice_sheet *sheet = &fit->sheet;
  const double area = fit->area[v];
  if (area == 0) return;
  const ice_vec2 u = sheet->velocity[v], observed = fit->observed[v];
  sums[ICE_SUM_SPEED] += area * hypot(observed.x, observed.y);
  sums[ICE_SUM_ERROR] += area * fit->error[v];
  sums[ICE_SUM_ALONG_X] += area * (u.x < 0 ? -observed.x : observed.x);
  sums[ICE_SUM_ALONG_Y] += area * (u.y < 0 ? -observed.y : observed.y);
  sums[ICE_SUM_AT_BOUND] += fabs(ice_hardening(fit, v)) > 0.9 ? area : 0;
  if (fit->friction == ICE_FIELDS || !ice_is_grounded(sheet, v)) return;
  const ice_bed_point bed = ice_bed_under(sheet, v);
  if (ice_bed_is_frozen(bed)) return; /* its friction is not meant to matter */
  const double by_field = ice_bed_stress_by(
      bed, fit->friction, ice_floored_speed(u, sheet->glacier.physics.speed_floor));
  sums[ICE_SUM_IDLE_BED] += by_field * fit->by_control[v].x == 0 ? area : 0;
}

#endif
