/* From a new thickness to the stress balance that goes with it. The loops run in this order. */
#ifndef ICE_TRANSPORT_GEOMETRY_H
#define ICE_TRANSPORT_GEOMETRY_H

#include "physics/load.h"
#include "physics/tangent.h"
#include "transport/icebergs.h"

/* For every vertex. */
ICE_POINTWISE void ice_settle_vertex(const ice_transport *transport, ice_local v) {
  const ice_physics *physics = &transport->glacier.physics;
  double *thickness = &ice_transport_values(transport, ICE_FIELD_THICKNESS)[v];
  const double fixed = ice_fixed_at(&transport->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v);
  if (!isnan(fixed)) {
    if (v < transport->n_owned)
      ice_enter(transport, ICE_BUDGET_BOUNDARY, v, transport->cells[v].area * (fixed - *thickness));
    *thickness = fixed;
  }
  const double bed = ice_transport_at(transport, ICE_FIELD_BED, v),
               sea = ice_transport_at(transport, ICE_FIELD_SEA_LEVEL, v);
  double *base = &ice_transport_values(transport, ICE_FIELD_BASE)[v];
  if (transport->grounding_line_moves) {
    *base = fmax(bed, ice_floating_base(physics, *thickness, sea));
    ice_transport_values(transport, ICE_FIELD_OCEAN_LEVELSET)[v] =
        ice_height_above_flotation(physics, *thickness, bed, sea);
  } else if (ice_transport_at(transport, ICE_FIELD_OCEAN_LEVELSET, v) <= 0) {
    *base = ice_floating_base(physics, *thickness, sea);
  } else if (transport->bed_moves) {
    *base = bed;
  }
  ice_transport_values(transport, ICE_FIELD_SURFACE)[v] = *base + *thickness;
}

/* A pinch has no width, so the ice on one side of it covers nothing on the other. */
ICE_POINTWISE void ice_cover_face(const ice_transport *transport, ice_local face) {
  const ice_element element = ice_transport_element(transport, face);
  double thickest = 0;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    if (!transport->is_pinch[element.node[i]])
      thickest = fmax(thickest, ice_transport_at(transport, ICE_FIELD_THICKNESS, element.node[i]));
  ice_transport_values(transport, ICE_FIELD_ICE_LEVELSET)[face] =
      transport->in_extent[face] && thickest >= ICE_THINNEST_FLOWING ? -1 : 1;
}

ICE_POINTWISE void ice_load_vertex(const ice_transport *transport, ice_local v) {
  const ice_glacier *glacier = &transport->glacier;
  ice_vec2 load = {0, 0};
  double area = 0, melting = 0;
  int n_icy = 0;
  bool has_drag = false;
  for (ice_local k = transport->corner_start[v]; k < transport->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(transport, k);
    if (!transport->in_extent[element.face]) continue;
    const ice_shape shape = ice_transport_shape(transport, element);
    area += shape.twice_area;
    melting +=
        shape.twice_area *
        ice_melting_share(glacier->physics.melt,
                          ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element), 0);
    if (!ice_element_has_ice(glacier, element)) continue;
    n_icy++;
    has_drag = has_drag || ice_element_has_drag(glacier, element);
    load = ice_vec2_add(load, ice_driving_force(glacier, element, shape));
    for (int other = 1; other < 3; other++)
      if (ice_side_to(transport, k, other) & ICE_SIDE_FRONT)
        load = ice_vec2_add(load, ice_front_force(glacier, element, shape, other));
  }
  transport->load[v] = load;
  transport->cells[v].melting = area > 0 ? melting / area : 0;
  ice_note_holds(transport, v, n_icy, has_drag);
  if (transport->lacks_friction && n_icy &&
      ice_transport_at(transport, ICE_FIELD_OCEAN_LEVELSET, v) > 0)
    ice_raise_to(&transport->signals->needs_friction, 1);
}

/* The velocity of the ice that has just reached a vertex. */
ICE_POINTWISE ice_vec2 ice_arriving_velocity(const ice_transport *transport, ice_local v) {
  ice_vec2 flux = {0, 0};
  double total = ICE_THINNEST_FLOWING;
  for (ice_local k = transport->corner_start[v]; k < transport->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(transport, k).node[other];
      const double thickness = ice_transport_at(transport, ICE_FIELD_THICKNESS, node);
      flux.x += thickness * transport->velocity[node].x;
      flux.y += thickness * transport->velocity[node].y;
      total += thickness;
    }
  const ice_vec2 velocity = {flux.x / total, flux.y / total};
  return velocity;
}

/* For every vertex, though ghosts get only their freedom. Vertices without ice were at rest. */
ICE_POINTWISE void ice_guess_velocity(const ice_transport *transport, ice_local v) {
  const ice_vertex_constraint constraint = ice_constraint_at(
      transport->glacier.fields, v,
      transport->cover[v] == ICE_BARE ? ICE_DIRICHLET : transport->walls[v], transport->directions);
  transport->constraint[v] = constraint.constraint;
  if (v >= transport->n_owned) return;
  ice_vec2 guess = transport->velocity[v];
  const ice_vec2 before = transport->before[v];
  if (transport->guesses_rest) {
    guess.x = guess.y = 0;
  } else if (guess.x == 0 && guess.y == 0 && !transport->is_first) {
    guess = ice_arriving_velocity(transport, v);
  } else if (before.x != 0 || before.y != 0) {
    guess.x += transport->trend * (guess.x - before.x);
    guess.y += transport->trend * (guess.y - before.y);
  }
  transport->guess[v] = ice_apply_constraint(constraint, guess, transport->directions);
}

ICE_POINTWISE double ice_free_load_squared(const ice_transport *transport, ice_local v) {
  const ice_vec2 load =
      ice_free_part(transport->load[v], transport->constraint[v], transport->directions);
  return load.x * load.x + load.y * load.y;
}

#endif
