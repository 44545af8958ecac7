/* What flows through the edges of a cell. */
#ifndef ICE_TRANSPORT_FLUX_H
#define ICE_TRANSPORT_FLUX_H

#include "physics/tangent.h"
#include "transport/cell.h"

/* A straight piece of the edge of the cell around a triangle's first corner. */
typedef struct {
  ice_corners middle;
  ice_vec2 normal; /* out of the cell, and as long as the piece [m] */
} ice_cell_edge;

/* The piece that faces the cell of corner `other`. */
ICE_POINTWISE ice_cell_edge ice_inner_edge(ice_shape shape, int other) {
  const ice_corner_vectors g = shape.gradient;
  const ice_cell_edge edge = {
      {{5.0 / 12, other == 1 ? 5.0 / 12 : 1.0 / 6, other == 2 ? 5.0 / 12 : 1.0 / 6}},
      {(g.x.at[other] - g.x.at[0]) / 6, (g.y.at[other] - g.y.at[0]) / 6}};
  return edge;
}

/* The near half of the side to corner `other`. */
ICE_POINTWISE ice_cell_edge ice_outer_edge(ice_shape shape, int other) {
  const ice_corner_vectors g = shape.gradient;
  const ice_cell_edge edge = {{{0.75, other == 1 ? 0.25 : 0, other == 2 ? 0.25 : 0}},
                              {-g.x.at[3 - other] / 2, -g.y.at[3 - other] / 2}};
  return edge;
}

/* What leaves through a piece, per metre of thickness [m^2 s^-1]. */
ICE_POINTWISE double ice_sweep_through(ice_cell_edge edge, ice_corner_vectors velocity) {
  const ice_vec2 u = ice_vector_at(velocity, edge.middle);
  return u.x * edge.normal.x + u.y * edge.normal.y;
}

/* For each owned vertex. */
ICE_POINTWISE void ice_find_slope(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_field flowing = {ICE_AT_NODES, 0, (double *)transport->flowing};
  ice_vec2 sum = {0, 0};
  double twice_area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    sum = ice_vec2_add(sum, ice_scaled_gradient(shape, ice_field_corners(&flowing, element)));
    twice_area += shape.twice_area;
  }
  const ice_cell *cell = &transport->cells[v];
  ice_slope slope = {0, 0, INFINITY};
  if (twice_area > 0) slope.east = sum.x / twice_area, slope.north = sum.y / twice_area;
  if (cell->outflow > 0 && !transport->is_fixed[v])
    slope.most = transport->flowing[v] * cell->area / (transport->step * cell->outflow);
  transport->slopes[v] = slope;
}

/* The thickness that the cell of `upwind` sends to a point. It rises from the vertex by van Leer's
 * mean of the rise ahead, across this triangle, and that behind, which the gradient implies. */
ICE_POINTWISE double ice_thickness_sent(const ice_transport *transport, ice_element element,
                                        ice_local upwind, ice_corners point) {
  const ice_sheet *sheet = &transport->sheet;
  const double own = transport->flowing[upwind];
  const ice_slope slope = transport->slopes[upwind];
  const ice_vec2 from = sheet->position[upwind];
  double ahead = 0, by_gradient = 0;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const ice_vec2 to = sheet->position[element.node[i]];
    ahead += point.at[i] * (transport->flowing[element.node[i]] - own);
    by_gradient += point.at[i] * (slope.east * (to.x - from.x) + slope.north * (to.y - from.y));
  }
  const double behind = 2 * by_gradient - ahead;
  const double rise = ahead * behind > 0 ? 2 * ahead * behind / (ahead + behind) : 0;
  return fmin(fmax(own + rise, 0.0), slope.most);
}

/* What a cell gains [m^3 s^-1]. */
typedef struct {
  double from_cells, at_front, at_boundary;
} ice_inflow;

/* Nothing comes in across a front. Other open sides bring ice as thick as the cell's own. */
ICE_POINTWISE ice_inflow ice_inflow_at(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  ice_inflow inflow = {0, 0, 0};
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corner_vectors velocity = ice_element_vectors(sheet->velocity, element);
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      const ice_cell_edge inner = ice_inner_edge(shape, other),
                          outer = ice_outer_edge(shape, other);
      const double across = ice_sweep_through(inner, velocity);
      inflow.from_cells -=
          across * ice_thickness_sent(transport, element, across > 0 ? v : element.node[other],
                                      inner.middle);

      const int side = ice_side_to(sheet->sides, k, other);
      if (!(side & ICE_SIDE_OPEN)) continue;
      const double out = ice_sweep_through(outer, velocity);
      const double thickness = ice_thickness_sent(transport, element, v, outer.middle);
      if (side & ICE_SIDE_FRONT)
        inflow.at_front -= fmax(out, 0.0) * thickness;
      else
        inflow.at_boundary -= out * thickness;
    }
  }
  return inflow;
}

/* What goes afloat across the part of the grounding line in a triangle [m^3 s^-1]. */
ICE_POINTWISE double ice_grounding_line_flux(const ice_sheet *sheet, ice_element element) {
  const ice_glacier *glacier = &sheet->glacier;
  const ice_cut cut =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element));
  if (!cut.is_cut || !ice_element_has_ice(glacier, element)) return 0;
  const ice_element turned = {
      element.face,
      {element.node[cut.lone], element.node[(cut.lone + 1) % 3], element.node[(cut.lone + 2) % 3]}};
  const ice_corner_vectors g = ice_sheet_shape(sheet, turned).gradient;
  const double f = cut.along_next, h = cut.along_last;
  const ice_cell_edge line = {{{1 - (f + h) / 2, f / 2, h / 2}},
                              {h * g.x.at[1] + f * g.x.at[2], h * g.y.at[1] + f * g.y.at[2]}};
  const double from_lone = ice_sweep_through(line, ice_element_vectors(sheet->velocity, turned)) *
                           ice_glacier_at(glacier, ICE_FIELD_THICKNESS, turned, line.middle);
  return cut.lone_is_grounded ? from_lone : -from_lone;
}

#endif
