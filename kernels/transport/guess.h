/* The first guess of the velocity after a time step. */
#ifndef ICE_TRANSPORT_GUESS_H
#define ICE_TRANSPORT_GUESS_H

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

/* For each owned vertex. The guess takes the place of `before`. Ice-free vertices were at rest. */
ICE_POINTWISE void ice_guess_velocity(const ice_transport *transport, ice_local v) {
  ice_vec2 guess = transport->sheet.velocity[v];
  const ice_vec2 before = transport->before[v];
  if (guess.x == 0 && guess.y == 0 && !transport->is_first) {
    guess = ice_arriving_velocity(&transport->sheet, v);
  } else if (before.x != 0 || before.y != 0) {
    guess.x += transport->trend * (guess.x - before.x);
    guess.y += transport->trend * (guess.y - before.y);
  }
  transport->before[v] = guess;
}

#endif
