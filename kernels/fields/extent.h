/* The extent: the triangles that the ice level set allows ice on, or without one, all. */
#ifndef ICE_FIELDS_EXTENT_H
#define ICE_FIELDS_EXTENT_H

#include "fields/sheet.h"

ICE_POINTWISE bool ice_is_beyond_front(const ice_sheet *sheet, ice_local vertex) {
  const ice_field *level = &sheet->glacier.fields[ICE_FIELD_ICE_LEVELSET];
  return level->location != ICE_ABSENT && ice_field_at(level, vertex) >= 0;
}

/* As in ISSM, a triangle with ice at any corner counts over its whole area. */
ICE_POINTWISE void ice_find_extent(const ice_sheet *sheet, ice_local face) {
  const ice_element element = ice_sheet_element(sheet, face);
  sheet->in_extent[face] = !ice_is_beyond_front(sheet, element.node[0]) ||
                           !ice_is_beyond_front(sheet, element.node[1]) ||
                           !ice_is_beyond_front(sheet, element.node[2]);
}

/* Other ice that ends inside the mesh has thinned to nothing there, and so has no pressure. */
ICE_POINTWISE bool ice_is_front(const ice_sheet *sheet, ice_local from, ice_local to,
                                int conditions, bool ends_mesh) {
  if (conditions & 1 << ICE_BC_FRONT) return true;
  if (conditions & 1 << ICE_BC_STRESS_FREE) return false;
  if (ice_is_beyond_front(sheet, from) && ice_is_beyond_front(sheet, to)) return true;
  return ends_mesh && !conditions && !sheet->front_at_levelset;
}

/* For each owned vertex. The job's array, which may be NULL, is laid out as `sides`, and has the
 * bit 1 << type for each boundary condition. A pinch is where more than one fan of triangles of
 * the extent begins. */
ICE_POINTWISE void ice_find_sides(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  const ice_local first = sheet->corner_start[v], end = sheet->corner_start[v + 1];
  int n_fans = 0;
  for (ice_local k = first; k < end; k++) {
    const ice_element element = ice_element_from(sheet, k);
    ice_local across[3] = {-1, -1, -1}; /* the face beyond the side to each other corner */
    for (ice_local j = first; j < end; j++) {
      const ice_element neighbour = ice_element_from(sheet, j);
      if (neighbour.node[2] == element.node[1]) across[1] = neighbour.face;
      if (neighbour.node[1] == element.node[2]) across[2] = neighbour.face;
    }
    int flags = 0;
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      if (!sheet->in_extent[element.face]) continue;
      const int conditions = job->array ? ice_side_to((const uint8_t *)job->array, k, other) : 0;
      const bool ends_extent = across[other] < 0 || !sheet->in_extent[across[other]];
      int side = ends_extent && !(conditions & 1 << ICE_BC_FREE_SLIP) ? ICE_SIDE_OPEN : 0;
      if (ice_is_front(sheet, v, element.node[other], conditions, across[other] < 0))
        side |= ICE_SIDE_FRONT;
      flags |= side << (other - 1) * ICE_SIDE_BITS;
      n_fans += other == 1 && ends_extent;
    }
    sheet->sides[k] = (uint8_t)flags;
  }
  sheet->is_pinch[v] = n_fans > 1;
}

#endif
