/* The gradient of any cost J of the velocity, in double precision. With K the tangent and G the
 * resistance by a field, the adjoint solves K lambda = dJ/du, and the gradient is -G^T lambda. */
#ifndef ICE_INVERSION_GRADIENT_H
#define ICE_INVERSION_GRADIENT_H

#include "fields/sheet.h"
#include "physics/sensitivity.h"

typedef struct {
  ice_sheet sheet;
  const ice_vec2 *cost_by_velocity;
  ice_vec2 *lambda; /* with ghosts */
  ice_vec2 *residual;
  const ice_vec2 *correction; /* to lambda, in units of `scale` */
  double scale;
} ice_adjoint;

/* For each owned vertex: sets what lambda leaves of its equation, and returns the square. */
ICE_POINTWISE double ice_adjoint_residual(const ice_adjoint *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  const ice_vec2 own = job->lambda[v];
  ice_vec2 r = job->cost_by_velocity[v];
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_tangent t =
        ice_exact_tangent(&sheet->glacier, element, ice_sheet_shape(sheet, element),
                          ice_element_vectors(sheet->velocity, element));
    const ice_vec2 b = job->lambda[element.node[1]], c = job->lambda[element.node[2]];
    const ice_coupling to_b = t.to_next[0], from_c = t.to_next[2], sum = ice_row_sum(&t, 0);
    r.x -= to_b.xx * (b.x - own.x) + to_b.xy * (b.y - own.y) + from_c.xx * (c.x - own.x) +
           from_c.yx * (c.y - own.y) + sum.xx * own.x + sum.xy * own.y;
    r.y -= to_b.yx * (b.x - own.x) + to_b.yy * (b.y - own.y) + from_c.xy * (c.x - own.x) +
           from_c.yy * (c.y - own.y) + sum.yx * own.x + sum.yy * own.y;
  }
  job->residual[v] = r = ice_free_part(r, sheet->constraint[v], sheet->directions);
  return r.x * r.x + r.y * r.y;
}

ICE_POINTWISE void ice_add_correction(const ice_adjoint *job, ice_local v) {
  const ice_vec2 step =
      ice_free_part(job->correction[v], job->sheet.constraint[v], job->sheet.directions);
  job->lambda[v].x += job->scale * step.x;
  job->lambda[v].y += job->scale * step.y;
}

typedef struct {
  ice_sheet sheet;
  ice_field_id field;
  const ice_vec2 *lambda;
  double *gradient;
} ice_gradient;

/* What a triangle adds to the gradient at each of its corners. */
ICE_POINTWISE ice_corners ice_element_gradient(const ice_gradient *job, ice_element element) {
  const ice_sheet *sheet = &job->sheet;
  ice_corners gradient = {{0, 0, 0}};
  if (!ice_element_has_ice(&sheet->glacier, element)) return gradient;
  const ice_sensitivity g =
      ice_element_sensitivity(&sheet->glacier, job->field, element, ice_sheet_shape(sheet, element),
                              ice_element_vectors(sheet->velocity, element));
  const ice_corner_vectors lambda = ice_element_vectors(job->lambda, element);
  ICE_UNROLL
  for (int j = 0; j < 3; j++)
    gradient.at[j] -= ice_interpolate(g.by[j].x, lambda.x) + ice_interpolate(g.by[j].y, lambda.y);
  return gradient;
}

ICE_POINTWISE void ice_gradient_at_node(const ice_gradient *job, ice_local v) {
  double sum = 0;
  for (ice_local k = job->sheet.corner_start[v]; k < job->sheet.corner_start[v + 1]; k++)
    sum += ice_element_gradient(job, ice_element_from(&job->sheet, k)).at[0];
  job->gradient[v] = sum;
}

ICE_POINTWISE void ice_gradient_at_face(const ice_gradient *job, ice_local face) {
  const ice_corners parts = ice_element_gradient(job, ice_sheet_element(&job->sheet, face));
  job->gradient[face] = parts.at[0] + parts.at[1] + parts.at[2];
}

#endif
