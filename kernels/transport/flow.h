/* A stage of Heun's method for the flow of ice between cells, with the sources held: a loop over
 * the tiles, which follows their survey. No stage takes more from a cell than it holds. See
 * transport/substeps.h for the cells that need more than one pair of stages. */
#ifndef ICE_TRANSPORT_FLOW_H
#define ICE_TRANSPORT_FLOW_H

#include "transport/flux.h"

typedef struct {
  double flux[3];    /* from the cell of each corner to that of the next [m^3 s^-1] */
  int32_t grounded;  /* the bit 1 << i for each corner that is */
  int32_t unused[3]; /* an odd number of doubles spreads these over the banks of shared memory */
} ice_flow_face;

typedef struct {
  double gained, from_shelf /* of that, if the cell is grounded */; /* [m^3 s^-1] */
} ice_flow_ring;

ICE_POINTWISE ice_flow_face ice_flow_cross(const ice_transport *transport, ice_local face,
                                           bool has_ice, const ice_flow_corner *const at[3]) {
  const ice_flow_tag tag[3] = {at[0]->tag, at[1]->tag, at[2]->tag};
  ice_flow_face out;
  out.flux[0] = out.flux[1] = out.flux[2] = 0;
  out.grounded = (tag[0].is & ICE_IS_GROUNDED) | (tag[1].is & ICE_IS_GROUNDED) << 1 |
                 (tag[2].is & ICE_IS_GROUNDED) << 2;
  if (!has_ice) return out;
  const ice_corner_vectors position = ICE_CORNER_VECTORS(at, position),
                           at_corners = ICE_CORNER_VECTORS(at, velocity);
  const ice_corner_vectors velocity = ice_carrying_velocity(transport, face, at_corners);
  const ice_shape shape = ice_triangle_shape(position);
  double across[3];
  ICE_UNROLL
  for (int i = 0; i < 3; i++) across[i] = ice_sweep_through(ice_inner_edge(shape, i), velocity);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const int next = (i + 1) % 3, last = (i + 2) % 3;
    const bool leaves = across[i] > 0;
    const ice_flow_tag from = leaves ? tag[i] : tag[next], to = leaves ? tag[next] : tag[i];
    if (ice_is_dammed(&transport->sheet, from, to)) continue;
    const ice_vec2 side = ice_side_from(shape, i, next),
                   other =
                       leaves ? ice_side_from(shape, i, last) : ice_side_from(shape, next, last);
    const double along = leaves ? ICE_NEAR_WEIGHT : -ICE_NEAR_WEIGHT;
    const ice_vec2 way = {along * side.x + ICE_FAR_WEIGHT * other.x,
                          along * side.y + ICE_FAR_WEIGHT * other.y};
    const double ahead = ICE_NEAR_WEIGHT * (to.thickness - from.thickness) +
                         ICE_FAR_WEIGHT * (tag[last].thickness - from.thickness);
    out.flux[i] = across[i] * ice_thickness_sent((leaves ? at[i] : at[next])->slope, way, ahead);
  }
  return out;
}

ICE_POINTWISE void ice_flow_add(ice_flow_ring *ring, const ice_flow_face *face, int i) {
  const int next = i == 2 ? 0 : i + 1, last = i ? i - 1 : 2, grounded = face->grounded;
  const double in = face->flux[last], out = face->flux[i];
  ring->gained += in - out;
  if (grounded == 7 || !(grounded >> i & 1)) return;
  ring->from_shelf += (grounded >> last & 1 ? 0 : in) - (grounded >> next & 1 ? 0 : out);
}

/* The same for a cell that a front cuts, through the parts of its edges that lie behind that. */
ICE_POINTWISE ice_flow_ring ice_flow_behind_front(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  ice_flow_ring ring = {0, 0};
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_flow_corner corners[3] = {ice_flow_stage(transport, v),
                                        ice_flow_stage(transport, element.node[1]),
                                        ice_flow_stage(transport, element.node[2])},
                          *const at[3] = {&corners[0], &corners[1], &corners[2]};
    ice_flow_face face = ice_flow_cross(transport, element.face, true, at);
    const double share = ice_mean_icy_share(sheet, element);
    face.flux[0] *= share, face.flux[2] *= share;
    ice_flow_add(&ring, &face, 0);
  }
  return ring;
}

/* Moves a cell that gains so much [m^3 s^-1]. The first stage is Euler's, for the velocity too. The
 * second only counts towards the step, unless the cell takes substeps. */
ICE_POINTWISE void ice_move_cell(const ice_transport *transport, ice_local v, ice_flow_ring ring) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_cell cell = transport->cells[v];
  const int rings = ice_rings_from_fast(transport, v);
  const double span = rings ? transport->step : transport->substep,
               half = ice_stage_weight(transport, rings);
  const double thickness = transport->slopes[v].thickness,
               tendency = cell.area > 0 ? ring.gained / cell.area : 0;
  const double reached =
      cell.is_fixed || cell.area == 0
          ? thickness
          : ice_greater(
                thickness + span * (tendency + ice_net_source(ice_sources_at(sheet, &cell, v))), 0);
  ice_vec2 velocity = sheet->velocity[v];
  if (transport->stage != ICE_CORRECTING) {
    const ice_vec2f acceleration = transport->acceleration[v];
    velocity.x += span * acceleration.x, velocity.y += span * acceleration.y;
    transport->next_velocity[v] = velocity;
    transport->next_thickness[v] = reached;
  } else if (rings == 0) {
    transport->next_thickness[v] = 0.5 * (transport->next_thickness[v] + reached);
    transport->next_velocity[v] = velocity;
  }
  const ice_passage first = {thickness, half * tendency};
  if (transport->stage == ICE_PLANNING)
    transport->passages[v] = first;
  else
    ice_add_in_passing(&transport->passages[v].flowed, first.flowed);
  ice_budget_add(sheet, ICE_BUDGET_GROUNDING_LINE, v, -half * ring.from_shelf);
}

/* The same where the ice ends, with what crosses that end budgeted. */
ICE_SELDOM void ice_move_outer_cell(const ice_transport *transport, ice_local v,
                                    const ice_flow_corner *own, ice_flow_ring ring) {
  const ice_sheet *sheet = &transport->sheet;
  const double half = ice_stage_weight(transport, ice_rings_from_fast(transport, v));
  ice_outer_inflow outer = {0, 0, 0};
  if (transport->cells[v].is_at_end) outer = ice_inflow_through_sides(transport, v, own->slope);
  ice_book_at_front(sheet, ICE_BUDGET_FRONT, v, -half * outer.at_front);
  ice_budget_add(sheet, ICE_BUDGET_BOUNDARY, v, half * outer.at_boundary);
  if (ice_cell_is_cut(transport, v)) {
    const ice_flow_ring behind = ice_flow_behind_front(transport, v);
    transport->rim[v].volume += half * (behind.gained + outer.at_front + outer.at_boundary);
    ring.from_shelf = behind.from_shelf;
  }
  ring.gained += outer.total;
  ice_move_cell(transport, v, ring);
}

ICE_POINTWISE void ice_flow_finish(const ice_transport *transport, ice_local v,
                                   const ice_flow_corner *own, ice_flow_ring ring,
                                   const double *sums) {
  (void)sums;
  if (own->tag.is & ICE_IS_IDLE) return;
  if (own->tag.is & ICE_IS_OUTER)
    ice_move_outer_cell(transport, v, own, ring);
  else
    ice_move_cell(transport, v, ring);
}

#endif
