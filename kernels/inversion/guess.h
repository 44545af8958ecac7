/* The first guess of the friction: that which balances the driving stress at the observed speed.
 * Membrane stresses spread a force over some ice thicknesses, so both the stress and the guess are
 * smoothed over as much: (Laplacian + w) smooth = w rough. Where w is all but 0, that fills a gap.
 * The loops are for each owned vertex, and run in this order. */
#ifndef ICE_INVERSION_GUESS_H
#define ICE_INVERSION_GUESS_H

#include "inversion/laplacian.h"
#include "inversion/misfit.h"
#include "physics/load.h"

typedef struct {
  ice_fit fit;
  float *diagonal;        /* a block of w for each row */
  ice_vec2 *rough;        /* times w */
  const ice_vec2 *smooth; /* in units of `scale` */
  double scale;
  double mean; /* of the logarithm of the guess */
} ice_guess;

/* Returns the square of the right-hand side. Ice without any data must not be left singular. */
ICE_POINTWISE double ice_pose_smoothing(const ice_guess *job, ice_local v, ice_vec2 value,
                                        bool is_known) {
  const ice_sheet *sheet = &job->fit.sheet;
  const double thinnest = 100; /* [m] */
  const double length = 2 * fmax(ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v), thinnest);
  const double w = ice_vertex_area(sheet, v) / (length * length), none = 1e-6 * fmin(w, 1.0);
  const ice_vec2 rough = {is_known ? w * value.x : 0, is_known ? w * value.y : 0};
  ice_block_store(job->diagonal, v, 2, 2,
                  is_known ? ice_diagonal_block(w, w) : ice_diagonal_block(none, none));
  job->rough[v] = rough;
  return rough.x * rough.x + rough.y * rough.y;
}

ICE_POINTWISE double ice_pose_driving_stress(const ice_guess *job, ice_local v) {
  const ice_sheet *sheet = &job->fit.sheet;
  const ice_glacier *glacier = &sheet->glacier;
  ice_vec2 force = {0, 0};
  double area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corners thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element);
    const ice_corner_vectors push = ice_driving_forces(
        &glacier->physics, shape, thickness,
        ice_driving_surface(thickness, ice_glacier_corners(glacier, ICE_FIELD_SURFACE, element)),
        1);
    force.x += push.x.at[0], force.y += push.y.at[0];
    area += shape.twice_area / 6;
  }
  const ice_vec2 stress = {force.x / area, force.y / area};
  return ice_pose_smoothing(job, v, stress, area > 0);
}

enum { ICE_SUM_GUESSED_AREA, ICE_SUM_LOG_GUESS, ICE_GUESS_SUMS };

/* What shear leaves of a surface speed, in a slab under this stress. The stress is too rough to
 * tell that nothing is left. */
ICE_POINTWISE double ice_guess_sliding(ice_bed_point bed, double stress, double speed) {
  const double least_share = 0.2;
  if (!ice_shears(&bed.glacier->physics)) return speed;
  const double n = 1 / ice_element_laws(bed.glacier, bed.element).n.inverse;
  const double of_shear = ice_slab_shear_speed(bed.glacier, bed.element, bed.point, stress);
  return fmax(speed - (n + 2) / (n + 1) * of_shear, least_share * speed);
}

/* Leaves the logarithm in the fit's first guess, or NaN. Every law is linear in its control while
 * that is small. The floors keep the guess finite at divides, and at flotation. */
ICE_POINTWISE void ice_guess_friction(const ice_guess *job, ice_local v, double *sums) {
  const double least_stress = 1e3, least_speed = 3e-8; /* [Pa]; 1 m/yr */
  const double least_pressure = 0.01;                  /* of the overburden */
  const ice_fit *fit = &job->fit;
  const ice_sheet *sheet = &fit->sheet;
  const ice_physics *physics = &sheet->glacier.physics;
  fit->first[v].x = NAN;
  if (fit->area[v] == 0 || !ice_is_grounded(sheet, v)) return;
  ice_bed_point bed = ice_bed_under(sheet, v);
  if (ice_bed_is_frozen(bed)) return;
  bed.c = 0;
  bed.N = fmax(bed.N, least_pressure * physics->ice_density * physics->gravity *
                          ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v));
  const double stress = fmax(job->scale * hypot(job->smooth[v].x, job->smooth[v].y), least_stress);
  const double speed = fmax(hypot(fit->observed[v].x, fit->observed[v].y), least_speed);
  const double by_field =
      ice_bed_stress_by(bed, fit->friction, ice_guess_sliding(bed, stress, speed));
  if (!(by_field > 0)) return;
  fit->first[v].x = log(stress / by_field);
  sums[ICE_SUM_GUESSED_AREA] += fit->area[v];
  sums[ICE_SUM_LOG_GUESS] += fit->area[v] * fit->first[v].x;
}

ICE_POINTWISE double ice_pose_friction(const ice_guess *job, ice_local v) {
  const ice_vec2 departure = {job->fit.first[v].x - job->mean, 0};
  return ice_pose_smoothing(job, v, departure, !isnan(departure.x));
}

ICE_POINTWISE void ice_take_friction_guess(const ice_guess *job, ice_local v) {
  job->fit.first[v].x = exp(job->mean + job->scale * job->smooth[v].x);
}

#endif
