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

/* Rock takes in no ice from below, even in the step in which a front makes a wall of it. */
ICE_POINTWISE bool ice_is_dammed(const ice_transport *transport, ice_local from, ice_local to) {
  const ice_sheet *sheet = &transport->sheet;
  const bool is_wall =
      ice_is_rock_wall(sheet, to) ||
      (sheet->front_moves && sheet->has_front && !sheet->as_issm &&
       transport->flowing[to] < ICE_WALL_COVER * transport->flowing[from] &&
       ice_sheet_at(sheet, ICE_FIELD_BASE, from) < ice_sheet_at(sheet, ICE_FIELD_SEA_LEVEL, from));
  return is_wall && ice_stands_above(sheet, to, from);
}

/* What leaves through the near half of a side that ends the ice inside the mesh. Such sides form
 * steps along a front, so ice has to come in through some as it leaves through others. But a front
 * that is held supplies none to ice that flows away from it. */
ICE_POINTWISE double ice_sweep_at_rim(const ice_sheet *sheet, ice_element element, ice_shape shape,
                                      ice_cell_edge edge, ice_corner_vectors velocity) {
  const double out = ice_sweep_through(edge, velocity);
  if (sheet->front_moves) return out;
  const ice_vec2 u = ice_vector_at(velocity, edge.middle),
                 n = ice_contour_normal(
                     shape, ice_glacier_corners(&sheet->glacier, ICE_FIELD_ICE_LEVELSET, element));
  return out - fmin(u.x * n.x + u.y * n.y, 0.0) * (n.x * edge.normal.x + n.y * edge.normal.y);
}

/* The mean over a step of a triangle's share behind the front. */
ICE_POINTWISE double ice_mean_icy_share(const ice_sheet *sheet, ice_element element) {
  const double share = ice_icy_share(sheet, element);
  return (share + 1 - ice_contour_cut(ice_node_corners(sheet->departed, element)).positive_share) /
         2;
}

/* What a cell gains [m^3 s^-1]. */
typedef struct {
  double total; /* through all its edges, as if ice filled its triangles */
  /* Through the parts of them that lie behind the front: */
  double from_cells, from_shelf /* of that, if it is grounded */, at_front, at_boundary;
} ice_inflow;

/* Through the half of a side that ends the ice. Nothing comes in across a front. An inlet brings
 * the thickness that it names, and other open sides the cell's own. */
ICE_POINTWISE void ice_add_outer_inflow(ice_inflow *inflow, const ice_transport *transport,
                                        ice_local k, ice_element element, ice_shape shape,
                                        ice_corner_vectors velocity, int other) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_local v = element.node[0];
  const int side = ice_side_to(sheet->sides, k, other);
  if (!(side & ICE_SIDE_OPEN) && !ice_side_ends_ice(sheet, element, other)) return;
  const ice_cell_edge outer = ice_outer_edge(shape, other);
  double thickness = ice_thickness_sent(transport, element, v, outer.middle);
  if (!(side & ICE_SIDE_OPEN)) {
    inflow->total -= ice_sweep_at_rim(sheet, element, shape, outer, velocity) * thickness;
    return;
  }
  double out = ice_sweep_through(outer, velocity);
  const double named = ice_fixed_at(&sheet->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v);
  if (side & ICE_SIDE_FRONT) out = fmax(out, 0.0);
  if (out < 0 && !isnan(named)) thickness = named;
  inflow->total -= out * thickness;
  const double share =
      !sheet->has_front
          ? 1
          : 0.5 * (ice_node_is_within_front(sheet->glacier.fields, v) + (sheet->departed[v] < 0));
  *(side & ICE_SIDE_FRONT ? &inflow->at_front : &inflow->at_boundary) -= share * out * thickness;
}

ICE_POINTWISE ice_inflow ice_inflow_at(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const bool is_cut = ice_cell_is_cut(transport, v), is_grounded = ice_is_grounded(sheet, v);
  ice_inflow inflow = {0, 0, 0, 0, 0};
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corner_vectors velocity = ice_element_vectors(sheet->velocity, element);
    const double share = is_cut ? ice_mean_icy_share(sheet, element) : 1;
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      const ice_local node = element.node[other];
      const ice_cell_edge inner = ice_inner_edge(shape, other);
      const double across = ice_sweep_through(inner, velocity);
      const ice_local from = across > 0 ? v : node, to = across > 0 ? node : v;
      const double gained =
          ice_is_dammed(transport, from, to)
              ? 0
              : -across * ice_thickness_sent(transport, element, from, inner.middle);
      inflow.total += gained;
      inflow.from_cells += share * gained;
      if (is_grounded && !ice_is_grounded(sheet, node)) inflow.from_shelf += share * gained;
      ice_add_outer_inflow(&inflow, transport, k, element, shape, velocity, other);
    }
  }
  return inflow;
}

#endif
