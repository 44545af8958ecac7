/* Ice that shears flows down the local slope of its surface. But a velocity at the vertices cannot
 * see a checkerboard in that, which margins excite. So within each triangle, thickness is also
 * carried down the part of its slope that the vertices miss. Like the velocity, this is worked out
 * once for each solve. */
#ifndef ICE_TRANSPORT_RIPPLES_H
#define ICE_TRANSPORT_RIPPLES_H

#include "transport/relaxation.h"

typedef struct {
  ice_sheet sheet;
  ice_vec2 *slope;    /* of the surface, for each vertex */
  ice_vec2f *damping; /* for each face [m s^-1] */
  double interval;    /* for which that will be held; 0 if it is sure to be short enough [s] */
} ice_ripples;

/* For each owned vertex. */
ICE_POINTWISE void ice_find_surface_slope(const ice_ripples *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  ice_vec2 sum = {0, 0};
  double twice_area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    sum = ice_vec2_add(sum, ice_scaled_slope(&sheet->glacier, element, shape));
    twice_area += shape.twice_area;
  }
  if (twice_area > 0) sum.x /= twice_area, sum.y /= twice_area;
  job->slope[v] = sum;
}

/* For every face. A checkerboard then flattens at two thirds of its true rate, in as far as the ice
 * shears, but never so fast as to overshoot within the interval. */
ICE_POINTWISE void ice_find_damping(const ice_ripples *job, ice_local face) {
  const ice_sheet *sheet = &job->sheet;
  const ice_glacier *glacier = &sheet->glacier;
  const ice_element element = ice_sheet_element(sheet, face);
  const double thickness = ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element));
  ice_vec2f damping = {0, 0};
  if (ice_element_has_ice(glacier, element) && thickness > 0) {
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_relaxation relaxation =
        ice_relaxation_of(glacier, element, shape, ice_element_vectors(sheet->velocity, element));
    const double rate = ice_lesser(relaxation.shearing * relaxation.rate, 1 / job->interval);
    const double mobility = rate * ice_spacing_squared(shape) / (6 * thickness);
    const ice_vec2 own = ice_scaled_slope(glacier, element, shape);
    const ice_corner_vectors seen = ice_element_vectors(job->slope, element);
    damping.x = (float)(mobility * (ice_mean(seen.x) - own.x / shape.twice_area));
    damping.y = (float)(mobility * (ice_mean(seen.y) - own.y / shape.twice_area));
  }
  job->damping[face] = damping;
}

#endif
