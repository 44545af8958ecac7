/* Where a model without vertical shear leaves out most of the flow. Each place is judged as a slab
 * under its own driving stress: shear is the faster if the bed would bear more than that stress at
 * the speed of shear. So no velocity is needed. */
#ifndef ICE_FIELDS_NEGLECTED_SHEAR_H
#define ICE_FIELDS_NEGLECTED_SHEAR_H

#include "fields/geometry.h"
#include "physics/load.h"

/* Of the owned vertices `first`, `first + stride` and so on. */
typedef struct {
  ice_sheet sheet;
  ice_local first, stride;
} ice_vertex_sample;

/* Areas [m^2], and the last one's moments [m^3]. */
enum {
  ICE_SUM_BED_AREA,
  ICE_SUM_SHEARING_AREA,
  ICE_SUM_SHEARING_X,
  ICE_SUM_SHEARING_Y,
  ICE_SHEAR_SUMS
};

ICE_POINTWISE bool ice_would_mostly_shear(const ice_glacier *glacier, ice_element element,
                                          ice_shape shape) {
  const ice_corners middle = {{1.0 / 3, 1.0 / 3, 1.0 / 3}};
  const ice_laws laws = ice_element_laws(glacier, element);
  const ice_vec2 slope = ice_scaled_slope(glacier, element, shape);
  const double stress =
      ice_overburden(glacier, element, middle) * hypot(slope.x, slope.y) / shape.twice_area;
  const double speed = ice_slab_shear_speed(glacier, element, middle, stress);
  return speed > laws.drag.speed_floor &&
         speed * ice_drag_coefficient(laws.drag, ice_friction_at(glacier, element, middle, 1),
                                      speed * speed) >
             stress;
}

ICE_POINTWISE void ice_tally_neglected_shear(const ice_vertex_sample *job, ice_local i,
                                             double *sums) {
  const ice_sheet *sheet = &job->sheet;
  const ice_local v = job->first + i * job->stride;
  if (!ice_is_grounded(sheet, v) || ice_is_bare(sheet, v)) return;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const double area = shape.twice_area / 6;
    sums[ICE_SUM_BED_AREA] += area;
    if (!ice_would_mostly_shear(&sheet->glacier, element, shape)) continue;
    sums[ICE_SUM_SHEARING_AREA] += area;
    sums[ICE_SUM_SHEARING_X] += area * sheet->position[v].x;
    sums[ICE_SUM_SHEARING_Y] += area * sheet->position[v].y;
  }
}

#endif
