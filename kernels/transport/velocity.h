/* The velocity where ice has come or gone since it was last solved for. */
#ifndef ICE_TRANSPORT_VELOCITY_H
#define ICE_TRANSPORT_VELOCITY_H

#include "fields/geometry.h"
#include "transport/cell.h"

/* The velocity of the ice that has just reached a vertex. */
ICE_POINTWISE ice_vec2 ice_arriving_velocity(const ice_sheet *sheet, ice_local v) {
  ice_vec2 flux = {0, 0};
  double total = sheet->thinnest;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      const double thickness = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, node);
      flux.x += thickness * sheet->velocity[node].x;
      flux.y += thickness * sheet->velocity[node].y;
      total += thickness;
    }
  const ice_vec2 velocity = {flux.x / total, flux.y / total};
  return velocity;
}

/* For each owned vertex. The outcome takes the place of `before`. Ice-free vertices were at rest.
 */
ICE_POINTWISE void ice_carry_velocity(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const bool has_ice = ice_touches_ice(sheet, v);
  ice_vec2 velocity = sheet->velocity[v];
  const bool arrives = has_ice && ice_is_at_rest(velocity) && !transport->is_first;
  if (arrives || !has_ice || ice_is_rock_wall(sheet, v)) {
    const ice_vertex_constraint held = ice_sheet_constraint(sheet, v, has_ice);
    const ice_vec2f none = {0, 0};
    if (arrives)
      velocity = ice_free_part(ice_arriving_velocity(sheet, v), held.constraint, sheet->directions);
    else
      velocity = ice_apply_constraint(held, velocity, sheet->directions);
    sheet->constraint[v] = held.constraint;
    transport->acceleration[v] = none;
  }
  transport->before[v] = velocity;
}

#endif
