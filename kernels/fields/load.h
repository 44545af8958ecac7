/* The load on each vertex, and what holds it: a loop over the tiles, once the faces have their
 * mask. */
#ifndef ICE_FIELDS_LOAD_H
#define ICE_FIELDS_LOAD_H

#include "fields/geometry.h"
#include "physics/load.h"

typedef struct {
  ice_vec2 position;
  double thickness, surface;
  ice_local node;
  bool is_beyond_front, may_drag;
} ice_load_corner;

typedef struct {
  ice_corner_vectors force; /* [N] */
  bool has_ice, is_cut /* by a sharp front */, may_drag, is_steep /* enough for a wall */;
} ice_load_face;

typedef struct {
  ice_vec2 load; /* [N] */
  int n_icy;
  bool is_on_rim, may_drag, may_be_wall;
} ice_load_ring;

ICE_POINTWISE ice_load_corner ice_load_stage(const ice_sheet *sheet, ice_local v) {
  const ice_load_corner corner = {sheet->position[v],
                                  ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v),
                                  ice_sheet_at(sheet, ICE_FIELD_SURFACE, v),
                                  v,
                                  sheet->has_front && ice_is_beyond_front(sheet, v),
                                  ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) >= 0};
  return corner;
}

ICE_POINTWISE ice_load_face ice_load_cross(const ice_sheet *sheet, ice_local face, bool has_ice,
                                           const ice_load_corner *const at[3]) {
  const ice_glacier *glacier = &sheet->glacier;
  ice_load_face out = {
      {{{0, 0, 0}}, {{0, 0, 0}}},
      has_ice,
      (at[0]->is_beyond_front + at[1]->is_beyond_front + at[2]->is_beyond_front) % 3 != 0,
      at[0]->may_drag || at[1]->may_drag || at[2]->may_drag,
      false};
  ice_corners thickness = ICE_CORNERS(at, thickness), surface = ICE_CORNERS(at, surface);
  out.is_steep = ice_least(thickness) < ICE_WALL_COVER * ice_greatest(thickness);
  if (!out.has_ice) return out;
  const ice_element element = {face, {at[0]->node, at[1]->node, at[2]->node}};
  if (ice_reads_stand_ins(glacier, face)) {
    thickness = ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element);
    surface = ice_glacier_corners(glacier, ICE_FIELD_SURFACE, element);
    out.may_drag = true;
  }
  const ice_corner_vectors position = ICE_CORNER_VECTORS(at, position);
  out.force = ice_driving_forces(&glacier->physics, ice_triangle_shape(position), thickness,
                                 sheet->as_issm ? surface : ice_driving_surface(thickness, surface),
                                 out.is_cut ? ice_element_weight(glacier, element) : 1);
  return out;
}

ICE_POINTWISE void ice_load_add(ice_load_ring *ring, const ice_load_face *face, int i) {
  ring->load.x += face->force.x.at[i];
  ring->load.y += face->force.y.at[i];
  ring->n_icy += face->has_ice;
  ring->is_on_rim |= face->is_cut;
  ring->may_be_wall |= face->is_steep;
  ring->may_drag |= face->has_ice && face->may_drag;
}

/* The push of fronts on an owned vertex [N]. At a sharp one, each triangle pushes on all its sides
 * by its weight. Between two triangles that leaves the pressure on the step in weight, and so a
 * front's whole force, spread over the triangles that it cuts. */
ICE_SELDOM ice_vec2 ice_load_of_fronts(const ice_sheet *sheet, ice_local v, bool is_on_rim) {
  const ice_glacier *glacier = &sheet->glacier;
  ice_vec2 load = {0, 0};
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(glacier, element)) continue;
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      const int side = ice_side_to(sheet->sides, k, other);
      const bool pushes =
          side & ICE_SIDE_FRONT ||
          (is_on_rim && (!(side & ICE_SIDE_OUTER) || ice_side_is_seaward(sheet, element, other)));
      if (!pushes) continue;
      const ice_vec2 push =
          ice_front_force(glacier, element, ice_sheet_shape(sheet, element), other);
      const double weight = is_on_rim ? ice_element_weight(glacier, element) : 1;
      load.x += weight * push.x, load.y += weight * push.y;
    }
  }
  return load;
}

ICE_POINTWISE bool ice_feels_drag(const ice_sheet *sheet, ice_local v) {
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (ice_element_has_ice(&sheet->glacier, element) &&
        ice_element_has_drag(&sheet->glacier, element))
      return true;
  }
  return false;
}

/* Also tells the host of what it has yet to provide for. */
ICE_POINTWISE void ice_load_finish(const ice_sheet *sheet, ice_local v, const ice_load_corner *own,
                                   ice_load_ring ring, const double *sums) {
  (void)own, (void)sums;
  if (ring.n_icy && (ring.is_on_rim || ice_lies(sheet, v, ICE_AT_END)))
    ring.load = ice_vec2_add(ring.load, ice_load_of_fronts(sheet, v, ring.is_on_rim));
  sheet->load[v] = ring.load;
  ice_note_support(sheet, v, ring.n_icy, ring.may_drag && ice_feels_drag(sheet, v));
  ice_signal_bare_water(sheet, v);
  if (!sheet->glacier.stand_ins && ring.may_be_wall &&
      ice_stand_in_at(sheet, v).kind == ICE_ROCK_WALL)
    ice_atomic_max(&sheet->signals->has_walls, 1);
  if (sheet->lacks_friction && ring.n_icy && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) > 0 &&
      !ice_is_rock_wall(sheet, v))
    ice_atomic_max(&sheet->signals->needs_friction, 1);
}

#endif
