/* From a new thickness to the stress balance that goes with it. The loops run in this order. */
#ifndef ICE_TRANSPORT_GEOMETRY_H
#define ICE_TRANSPORT_GEOMETRY_H

#include "physics/load.h"
#include "physics/tangent.h"
#include "transport/icebergs.h"

/* For every vertex. */
ICE_POINTWISE void ice_settle_vertex(const ice_sheet *sheet, ice_local v) {
  const ice_physics *physics = &sheet->glacier.physics;
  double *thickness = &ice_sheet_values(sheet, ICE_THICKNESS)[v];
  const double fixed = ice_fixed_at(&sheet->glacier.fields[ICE_FIXED_THICKNESS], v);
  if (!isnan(fixed)) {
    if (v < sheet->n_owned)
      ice_enter(sheet, ICE_BOOK_BOUNDARY, v, sheet->cells[v].area * (fixed - *thickness));
    *thickness = fixed;
  }
  const double bed = ice_sheet_at(sheet, ICE_BED, v), sea = ice_sheet_at(sheet, ICE_SEA_LEVEL, v);
  double *base = &ice_sheet_values(sheet, ICE_BASE)[v];
  if (sheet->grounding_line_moves) {
    *base = fmax(bed, ice_floating_base(physics, *thickness, sea));
    ice_sheet_values(sheet, ICE_OCEAN_LEVELSET)[v] =
        ice_height_above_flotation(physics, *thickness, bed, sea);
  } else if (ice_sheet_at(sheet, ICE_OCEAN_LEVELSET, v) <= 0) {
    *base = ice_floating_base(physics, *thickness, sea);
  } else if (sheet->bed_moves) {
    *base = bed;
  }
  ice_sheet_values(sheet, ICE_SURFACE)[v] = *base + *thickness;
}

/* A pinch has no width, so the ice on one side of it covers nothing on the other. */
ICE_POINTWISE void ice_cover_face(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  double thickest = 0;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    if (!sheet->is_pinch[element.node[i]])
      thickest = fmax(thickest, ice_sheet_at(sheet, ICE_THICKNESS, element.node[i]));
  ice_sheet_values(sheet, ICE_ICE_LEVELSET)[face] =
      sheet->has_room[face] && thickest >= ICE_THINNEST_FLOWING ? -1 : 1;
}

ICE_POINTWISE void ice_load_vertex(const ice_sheet *sheet, ice_local v) {
  const ice_glacier *glacier = &sheet->glacier;
  ice_vec2 load = {0, 0};
  double area = 0, melting = 0;
  int n_icy = 0;
  bool has_drag = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!sheet->has_room[element.face]) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    area += shape.twice_area;
    melting += shape.twice_area *
               ice_melting_share(glacier->physics.melt,
                                 ice_glacier_corners(glacier, ICE_OCEAN_LEVELSET, element), 0);
    if (!ice_element_has_ice(glacier, element)) continue;
    n_icy++;
    has_drag = has_drag || ice_element_has_drag(glacier, element);
    load = ice_vec2_add(load, ice_driving_force(glacier, element, shape));
    for (int other = 1; other < 3; other++)
      if (ice_side_to(sheet, k, other) & ICE_SIDE_FRONT)
        load = ice_vec2_add(load, ice_front_force(glacier, element, shape, other));
  }
  sheet->load[v] = load;
  sheet->cells[v].melting = area > 0 ? melting / area : 0;
  ice_note_holds(sheet, v, n_icy, has_drag);
  if (sheet->lacks_friction && n_icy && ice_sheet_at(sheet, ICE_OCEAN_LEVELSET, v) > 0)
    ice_raise_to(&sheet->signals->needs_friction, 1);
}

/* The velocity of the ice that has just reached a vertex. */
ICE_POINTWISE ice_vec2 ice_arriving_velocity(const ice_sheet *sheet, ice_local v) {
  ice_vec2 flux = {0, 0};
  double total = ICE_THINNEST_FLOWING;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      const double thickness = ice_sheet_at(sheet, ICE_THICKNESS, node);
      flux.x += thickness * sheet->velocity[node].x;
      flux.y += thickness * sheet->velocity[node].y;
      total += thickness;
    }
  const ice_vec2 velocity = {flux.x / total, flux.y / total};
  return velocity;
}

/* For every vertex, though ghosts get only their freedom. Vertices without ice were at rest. */
ICE_POINTWISE void ice_guess_velocity(const ice_sheet *sheet, ice_local v) {
  const ice_constraint constraint = ice_constraint_at(
      sheet->glacier.fields, v, sheet->cover[v] == ICE_BARE ? ICE_HELD : sheet->walls[v],
      sheet->directions);
  sheet->freedom[v] = constraint.freedom;
  if (v >= sheet->n_owned) return;
  ice_vec2 guess = sheet->velocity[v];
  const ice_vec2 before = sheet->before[v];
  if (sheet->guesses_rest) {
    guess.x = guess.y = 0;
  } else if (guess.x == 0 && guess.y == 0 && !sheet->is_first) {
    guess = ice_arriving_velocity(sheet, v);
  } else if (before.x != 0 || before.y != 0) {
    guess.x += sheet->trend * (guess.x - before.x);
    guess.y += sheet->trend * (guess.y - before.y);
  }
  sheet->guess[v] = ice_obey(constraint, guess, sheet->directions);
}

ICE_POINTWISE double ice_free_load_squared(const ice_sheet *sheet, ice_local v) {
  const ice_vec2 load = ice_free_part(sheet->load[v], sheet->freedom[v], sheet->directions);
  return load.x * load.x + load.y * load.y;
}

#endif
