/* How the velocity varies with depth where ice shears: a loop over the tiles. A vertex takes the
 * mean of the columns around it, in which floating ice counts as moving in one piece. */
#ifndef ICE_FIELDS_PROFILE_H
#define ICE_FIELDS_PROFILE_H

#include "fields/sheet.h"

/* For each owned vertex. Either the first is NULL, or the others are. */
typedef struct {
  ice_sheet sheet;
  double *surface_ratio;     /* of the speed there to the mean */
  ice_vec2 *surface, *basal; /* [m s^-1] */
} ice_profile;

typedef struct {
  ice_vec2 position, velocity;
  ice_local node;
} ice_profile_corner;

/* Integrals of a corner's basis function [m^2]: over the ice, and times the shares of the mean
 * speed by which the surface is faster and the base slower. */
typedef struct {
  double area, faster, slower;
} ice_profile_ring;

typedef struct {
  double area;
  ice_corners faster, slower;
} ice_profile_face;

ICE_POINTWISE ice_profile_corner ice_profile_stage(const ice_profile *job, ice_local v) {
  const ice_profile_corner corner = {job->sheet.position[v], job->sheet.velocity[v], v};
  return corner;
}

ICE_POINTWISE ice_profile_face ice_profile_cross(const ice_profile *job, ice_local face,
                                                 bool has_ice,
                                                 const ice_profile_corner *const at[3]) {
  const ice_glacier *glacier = &job->sheet.glacier;
  ice_profile_face out = {0, {{0, 0, 0}}, {{0, 0, 0}}};
  if (!has_ice) return out;
  const ice_element element = {face, {at[0]->node, at[1]->node, at[2]->node}};
  const ice_corner_vectors position = ICE_CORNER_VECTORS(at, position),
                           velocity = ICE_CORNER_VECTORS(at, velocity);
  const ice_shape shape = ice_triangle_shape(position);
  const ice_drag_points points = ice_drag_points_of(glacier, element, shape);
  out.area = ice_element_weight(glacier, element) * shape.twice_area / 6;
  if (points.count == 0) return out;
  const ice_columns columns = ice_columns_of(glacier, element, shape, velocity);
  for (int k = 0; k < points.count; k++) {
    const ice_bed_point bed = ice_drag_point(glacier, element, points, k);
    const ice_column_flow flow = ice_flow_of_column(&columns, bed);
    ICE_UNROLL
    for (int i = 0; i < 3; i++) {
      out.faster.at[i] += bed.area * bed.point.at[i] * ice_surface_excess(flow, columns.laws.n);
      out.slower.at[i] += bed.area * bed.point.at[i] * flow.shearing;
    }
  }
  return out;
}

ICE_POINTWISE void ice_profile_add(ice_profile_ring *ring, const ice_profile_face *face, int i) {
  ring->area += face->area;
  ring->faster += face->faster.at[i];
  ring->slower += face->slower.at[i];
}

ICE_POINTWISE void ice_profile_finish(const ice_profile *job, ice_local v,
                                      const ice_profile_corner *own, ice_profile_ring ring,
                                      const double *sums) {
  (void)sums;
  const double rounding = 1e-13; /* so that a frozen bed is exactly at rest */
  const double top = ring.area > 0 ? 1 + ring.faster / ring.area : 1;
  const double base =
      ring.slower < (1 - rounding) * ring.area ? 1 - ring.slower / ring.area : ring.area == 0;
  if (job->surface_ratio) {
    job->surface_ratio[v] = top;
    return;
  }
  const ice_vec2 u = own->velocity, surface = {top * u.x, top * u.y},
                 basal = {base * u.x, base * u.y};
  job->surface[v] = surface;
  job->basal[v] = basal;
}

#endif
