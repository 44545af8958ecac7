/* Which water is ocean: that which joins open water at the edge of the mesh, or floating ice at an
 * edge that is no wall. Flooding the mesh takes a sweep for each ring of vertices. So an update
 * only looks at those that have changed, and asks for a flood if their neighbours cannot settle it.
 */
#ifndef ICE_FIELDS_OCEAN_H
#define ICE_FIELDS_OCEAN_H

#include "fields/extent.h"

/* What a vertex is by itself: dry, a source, or else enclosed until the ocean is shown to get
 * there. A front that is held faces the ocean wherever it is. */
ICE_POINTWISE int32_t ice_water_at(const ice_sheet *sheet, ice_local v) {
  const bool is_beyond = ice_is_beyond_front(sheet, v),
             is_open = is_beyond || ice_is_bare(sheet, v);
  if (is_open ? ice_water_depth(sheet, v) <= 0
              : ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) > 0)
    return ICE_DRY;
  return ice_lies(sheet, v, is_open ? ICE_ON_MESH_EDGE : ICE_ON_OPEN_EDGE) ||
                 (is_beyond && !sheet->front_moves)
             ? ICE_OCEAN_SOURCE
             : ICE_ENCLOSED;
}

/* Whether a vertex of the ocean that has dried, or is no longer a source, may cut some water off.
 */
ICE_POINTWISE bool ice_may_enclose(const ice_sheet *sheet, ice_local v, int32_t now) {
  const int32_t *was = sheet->water;
  int n_arcs = 0;
  bool has_source = was[v] != ICE_OCEAN_SOURCE;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    bool is_wet[3];
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      const int32_t there = ice_water_at(sheet, node);
      is_wet[other] = was[node] && (there || ice_changes_later(sheet, node, v));
      has_source |= was[node] == ICE_OCEAN_SOURCE && there == ICE_OCEAN_SOURCE;
    }
    n_arcs += ice_arcs_begun(sheet, k, is_wet[1], is_wet[2]);
  }
  return !has_source || (now == ICE_DRY && n_arcs > 1);
}

/* What a vertex becomes that was dry or enclosed, and is now wet or a source. */
ICE_POINTWISE int32_t ice_join_ocean(const ice_sheet *sheet, ice_local v, int32_t now) {
  bool meets_lake = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_local node = ice_element_from(sheet, k).node[other];
      meets_lake |= sheet->water[node] == ICE_ENCLOSED;
      if (now == ICE_ENCLOSED && ice_is_ocean(sheet, node) && ice_water_at(sheet, node))
        now = ICE_OCEAN;
    }
  if (now == ICE_ENCLOSED || meets_lake) ice_atomic_max(&sheet->signals->ocean_grows, 1);
  return now;
}

/* For each owned vertex: fills the job's array with what the sheet's `water` is to become. */
ICE_POINTWISE void ice_note_water(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  const int32_t was = sheet->water[v], own = was == ICE_OCEAN ? (int32_t)ICE_ENCLOSED : was;
  int32_t now = ice_water_at(sheet, v);
  if (now == own) {
    now = was;
  } else if (was >= ICE_OCEAN && now != ICE_OCEAN_SOURCE) {
    if (ice_may_enclose(sheet, v, now)) ice_atomic_max(&sheet->signals->ocean_shrinks, 1);
    if (now) now = ICE_OCEAN;
  } else if (was < ICE_OCEAN && now) {
    now = ice_join_ocean(sheet, v, now);
  }
  ((int32_t *)job->array)[v] = now;
}

/* For every vertex, before a flood from the sources alone. */
ICE_POINTWISE void ice_drain(const ice_sheet *sheet, ice_local v) {
  if (sheet->water[v] == ICE_OCEAN) sheet->water[v] = ICE_ENCLOSED;
}

/* For each owned vertex: spreads ICE_OCEAN over ICE_ENCLOSED in the job's array, and counts where.
 * Vertices race, which changes how many sweeps a flood takes, but not where it ends. */
ICE_POINTWISE double ice_flood(const ice_sheet_job *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  volatile int32_t *water = (volatile int32_t *)job->array;
  if (water[v] != ICE_ENCLOSED) return 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (water[element.node[1]] < ICE_OCEAN && water[element.node[2]] < ICE_OCEAN) continue;
    water[v] = ICE_OCEAN;
    return 1;
  }
  return 0;
}

#endif
