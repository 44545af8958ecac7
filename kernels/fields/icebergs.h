/* Noticing that ice may have come loose, and removing it. The search itself runs on the host and
 * takes longer than a time step on a GPU, so it is asked for as seldom as is safe. */
#ifndef ICE_FIELDS_ICEBERGS_H
#define ICE_FIELDS_ICEBERGS_H

#include "fields/sheet.h"

enum { ICE_HOLD_DRAG = 1, ICE_HOLD_VX = 2, ICE_HOLD_VY = 4 };

/* A vertex is ice-free if none of its triangles has ice. It is anchored if all have, one has drag,
 * and it is no pinch, so that the drag holds them all. */
enum { ICE_ICE_FREE, ICE_ICY, ICE_ANCHORED };

/* Ice comes loose by losing triangles where its bed doesn't hold it, the last of a patch of drag,
 * or a fixed velocity. A grounding line that merely retreats past a vertex does none of these. */
ICE_POINTWISE void ice_note_support(const ice_sheet *sheet, ice_local v, int n_icy, bool has_drag) {
  ice_support *support = &sheet->supports[v];
  const ice_field *fields = sheet->glacier.fields;
  const int holds =
      (has_drag && ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) >= 0 ? ICE_HOLD_DRAG : 0) |
      (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VX], v)) ? 0 : ICE_HOLD_VX) |
      (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VY], v)) ? 0 : ICE_HOLD_VY);
  const int lost = support->holds & ~holds;
  /* Then all its triangles are of one body. */
  const bool is_whole =
      n_icy == sheet->corner_start[v + 1] - sheet->corner_start[v] && !sheet->is_pinch[v];
  const bool is_suspect = n_icy && !has_drag && (n_icy != support->n_icy || lost);
  support->needs_anchor =
      is_suspect && is_whole && n_icy == support->n_icy && lost == ICE_HOLD_DRAG;
  if (is_suspect && !support->needs_anchor) ice_atomic_max(&sheet->signals->may_have_icebergs, 1);
  support->n_icy = n_icy;
  support->holds = (uint8_t)holds;
  sheet->anchorage[v] = !n_icy ? ICE_ICE_FREE : is_whole && has_drag ? ICE_ANCHORED : ICE_ICY;
}

/* A patch of drag that has only shrunk still holds a neighbour, and so the body. */
ICE_POINTWISE void ice_seek_anchor(const ice_sheet *sheet, ice_local v) {
  if (!sheet->supports[v].needs_anchor) return;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    if (sheet->anchorage[ice_element_from(sheet, k).node[1]] == ICE_ANCHORED) return;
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
  const bool covers = thickness >= sheet->thinnest && !sheet->is_pinch[v];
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
      ((double *)job->array)[v] += ice_corner_capacity(
          &sheet->glacier, element, ice_sheet_shape(sheet, element).twice_area / 2);
  }
}

#endif
