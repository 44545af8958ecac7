/* Noticing that ice may have come loose, and removing it. The search itself runs on the host and
 * takes longer than a time step on a GPU, so it is asked for as seldom as is safe. */
#ifndef ICE_FIELDS_ICEBERGS_H
#define ICE_FIELDS_ICEBERGS_H

#include "fields/extent.h"

enum { ICE_HOLD_DRAG = 1, ICE_HOLD_VX = 2, ICE_HOLD_VY = 4 };

/* The bits of a vertex's anchorage. */
enum {
  ICE_ICY = 1, /* one of its triangles has ice */
  ICE_ANCHORED =
      2, /* all have, one has drag, and it is no pinch, so that the drag holds them all */
  ICE_UNDRAGGED = 4, /* some have ice, and none drag */
  ICE_CARRIES = 8,   /* see ice_carries_ice() */
  ICE_CARRIED = 16,  /* at the update before */
  ICE_WHOLE = 32     /* all have ice, and it is no pinch */
};

ICE_POINTWISE int ice_holds_at(const ice_sheet *sheet, ice_local v, bool has_drag) {
  const ice_field *fields = sheet->glacier.fields;
  return (has_drag && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) >= 0 ? ICE_HOLD_DRAG : 0) |
         (ice_is_rock_wall(sheet, v) ? ICE_HOLD_VX | ICE_HOLD_VY : 0) |
         (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VX], v)) ? 0 : ICE_HOLD_VX) |
         (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VY], v)) ? 0 : ICE_HOLD_VY);
}

/* Ice comes loose by losing triangles where its bed doesn't hold it, the last of a patch of drag,
 * or a fixed velocity. A grounding line that merely retreats past a vertex does none of these. A
 * floating front gains and loses triangles at every step, so ice_may_break_off() judges those. */
ICE_POINTWISE void ice_note_support(const ice_sheet *sheet, ice_local v, int n_icy, bool has_drag) {
  ice_support *support = &sheet->supports[v];
  const int holds = ice_holds_at(sheet, v, has_drag), lost = support->holds & ~holds;
  /* Then all its triangles are of one body. */
  const bool is_whole = n_icy == sheet->corner_start[v + 1] - sheet->corner_start[v] &&
                        !ice_lies(sheet, v, ICE_AT_PINCH);
  support->has_shrunk = n_icy < support->n_icy;
  const bool is_reshaped =
      sheet->has_front ? support->has_shrunk && support->has_drag : n_icy != support->n_icy;
  const int released = support->has_shrunk && !n_icy ? support->holds : lost;
  const bool is_suspect = (n_icy && !has_drag && (is_reshaped || lost)) ||
                          (sheet->has_front && released & ~ICE_HOLD_DRAG);
  support->needs_anchor =
      is_suspect && is_whole && n_icy == support->n_icy && lost == ICE_HOLD_DRAG;
  if (is_suspect && !support->needs_anchor) ice_atomic_max(&sheet->signals->may_have_icebergs, 1);
  support->n_icy = n_icy;
  support->holds = (uint8_t)holds;
  support->has_drag = has_drag;
  sheet->anchorage[v] = (n_icy ? ICE_ICY : 0) | (is_whole && has_drag ? ICE_ANCHORED : 0) |
                        (is_whole ? ICE_WHOLE : 0) | (n_icy && !has_drag ? ICE_UNDRAGGED : 0) |
                        (ice_carries_ice(sheet, v) ? ICE_CARRIES : 0) |
                        (sheet->anchorage[v] & ICE_CARRIES ? ICE_CARRIED : 0);
}

/* Whether what has changed at a vertex can have parted the ice around it, or begun a new piece. */
ICE_POINTWISE bool ice_may_break_off(const ice_sheet *sheet, ice_local v) {
  const int32_t *anchorage = sheet->anchorage;
  const bool carried = (anchorage[v] & ICE_CARRIED) != 0,
             carries = (anchorage[v] & ICE_CARRIES) != 0;
  if (carried == carries && !sheet->supports[v].has_shrunk) return false;
  int n_arcs = 0, around = anchorage[v];
  bool has_neighbours = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    bool is_there[3];
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      const bool has_gone = !(anchorage[node] & ICE_CARRIES) &&
                            (carries || (carried && !ice_changes_later(sheet, node, v)));
      is_there[other] = anchorage[node] & ICE_CARRIED && !has_gone;
      has_neighbours |= is_there[other];
      around |= anchorage[node];
    }
    n_arcs += ice_arcs_begun(sheet, k, is_there[1], is_there[2]);
  }
  return around & ICE_UNDRAGGED && (carries ? !has_neighbours : n_arcs > 1);
}

/* Whether a walk through whole ice from an owned vertex gets to an anchor. It goes upstream, or
 * else to where the ice is nearer to grounding. */
ICE_SELDOM bool ice_walks_to_anchor(const ice_sheet *sheet, ice_local v, bool goes_upstream,
                                    int steps) {
  for (; steps > 0 && v >= 0 && v < sheet->n_owned; steps--) {
    const ice_vec2 u = sheet->velocity[v], here = sheet->position[v];
    const double level = ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v);
    ice_local best = -1;
    double most = 0;
    for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
      for (int other = 1; other < 3; other++) {
        const ice_local node = ice_element_from(sheet, k).node[other];
        if (sheet->anchorage[node] & ICE_ANCHORED) return true;
        const ice_vec2 way = {here.x - sheet->position[node].x, here.y - sheet->position[node].y};
        const double merit = goes_upstream
                                 ? (u.x * way.x + u.y * way.y) / sqrt(way.x * way.x + way.y * way.y)
                                 : ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, node) - level;
        if (merit > most && sheet->anchorage[node] & ICE_WHOLE) most = merit, best = node;
      }
    v = best;
  }
  return false;
}

/* A patch of drag that has only shrunk still holds the body, and so does the glacier behind a
 * shelf. */
ICE_POINTWISE bool ice_has_lost_anchor(const ice_sheet *sheet, ice_local v) {
  return sheet->supports[v].needs_anchor && !ice_walks_to_anchor(sheet, v, false, 64) &&
         !ice_walks_to_anchor(sheet, v, true, 1024);
}

/* For each owned vertex, once the ghosts have their anchorage. */
ICE_POINTWISE void ice_seek_anchor(const ice_sheet *sheet, ice_local v) {
  if (ice_has_lost_anchor(sheet, v) || (sheet->has_front && ice_may_break_off(sheet, v)))
    ice_atomic_max(&sheet->signals->may_have_icebergs, 1);
}

/* What the search needs to know of a face. Solid ice has some thickness to pass stress on. */
enum { ICE_NOT_SOLID, ICE_SOLID, ICE_SOLID_WITH_DRAG };

ICE_POINTWISE void ice_classify_face(const ice_sheet_job *job, ice_local face) {
  const ice_glacier *glacier = &job->sheet.glacier;
  const ice_element element = ice_sheet_element(&job->sheet, face);
  const bool is_solid = ice_element_has_ice(glacier, element) &&
                        ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element)) > 0;
  ((uint8_t *)job->array)[face] = !is_solid                                ? ICE_NOT_SOLID
                                  : ice_element_has_drag(glacier, element) ? ICE_SOLID_WITH_DRAG
                                                                           : ICE_SOLID;
}

/* Empties the cell of an owned vertex of an iceberg, unless held ice shares it and would not cover
 * the iceberg from there. Returns the volume that goes [m^3]. */
ICE_POINTWISE double ice_empty_iceberg_cell(const ice_sheet *sheet, ice_local v) {
  int n_loose = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    n_loose += sheet->is_iceberg[sheet->corner[k] / 3];
  const double thickness = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v);
  const bool covers = !ice_is_bare(sheet, v) && !ice_lies(sheet, v, ICE_AT_PINCH) &&
                      !(sheet->has_front && ice_is_beyond_front(sheet, v));
  if (n_loose == 0 || (n_loose < sheet->supports[v].n_icy && !covers)) return 0;
  ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v] = 0;
  return ice_cell_area(sheet, v) * thickness;
}

/* The most drag that a triangle can put on its first corner, under a Coulomb limit [N]. */
ICE_POINTWISE double ice_corner_capacity(const ice_glacier *glacier, ice_element element,
                                         double area) {
  const ice_corners level = ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element);
  const ice_cut cut = ice_grounding_cut(level);
  const bool is_piecewise = ice_drag_is_piecewise(glacier, element);
  const bool is_capped = ice_friction_form(glacier->physics.friction_law) == ICE_DRAG_CAPPED;
  double capacity = 0;
  for (int k = 0; k < (is_piecewise ? ice_cut_point_count(cut) : 3); k++) {
    ice_piece_point piece = {ice_quadrature_point(k),
                             ice_grounded_share(glacier->physics.grounding, level) / 3};
    if (is_piecewise) piece = ice_cut_point(cut, k);
    const ice_drag drag = ice_friction_at(glacier, element, piece.point, piece.share * area);
    if (drag.strength > 0) capacity += piece.point.at[0] * (is_capped ? drag.limit : drag.strength);
  }
  return capacity;
}

/* The same for all the triangles at an owned vertex. */
ICE_POINTWISE void ice_find_bed_capacity(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (ice_element_has_ice(&sheet->glacier, element))
      ((double *)job->array)[v] +=
          ice_corner_capacity(&sheet->glacier, element,
                              ice_element_weight(&sheet->glacier, element) *
                                  ice_sheet_shape(sheet, element).twice_area / 2);
  }
}

#endif
