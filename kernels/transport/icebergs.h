/* Noticing that ice may have come loose, and removing it. The search itself is done on the host,
 * and takes longer than a step on a GPU, so it is asked for as seldom as is safe. */
#ifndef ICE_TRANSPORT_ICEBERGS_H
#define ICE_TRANSPORT_ICEBERGS_H

#include "physics/constraint.h"
#include "transport/cell.h"

enum { ICE_HOLD_DRAG = 1, ICE_HOLD_VX = 2, ICE_HOLD_VY = 4 };

/* Ice comes loose by losing triangles where its bed doesn't hold it, the last of a patch of drag,
 * or a fixed velocity. A grounding line that merely retreats past a vertex does none of these. */
ICE_POINTWISE void ice_note_holds(const ice_transport *transport, ice_local v, int n_icy,
                                  bool has_drag) {
  ice_cell *cell = &transport->cells[v];
  const ice_field *fields = transport->glacier.fields;
  const int holds =
      (has_drag && ice_transport_at(transport, ICE_FIELD_OCEAN_LEVELSET, v) >= 0 ? ICE_HOLD_DRAG
                                                                                 : 0) |
      (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VX], v)) ? 0 : ICE_HOLD_VX) |
      (isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VY], v)) ? 0 : ICE_HOLD_VY);
  const int lost = cell->holds & ~holds;
  /* Then all its triangles are of one body. */
  const bool is_whole = n_icy == transport->corner_start[v + 1] - transport->corner_start[v] &&
                        !transport->is_pinch[v];
  const bool is_suspect = n_icy && !has_drag && (n_icy != cell->n_icy || lost);
  cell->needs_anchor = is_suspect && is_whole && n_icy == cell->n_icy && lost == ICE_HOLD_DRAG;
  if (is_suspect && !cell->needs_anchor) ice_raise_to(&transport->signals->may_be_loose, 1);
  cell->n_icy = n_icy;
  cell->holds = (uint8_t)holds;
  transport->cover[v] = !n_icy ? ICE_BARE : is_whole && has_drag ? ICE_ANCHORED : ICE_ICY;
}

/* A patch of drag that has only shrunk still holds a neighbour, and so the body. This reads the
 * ghosts' `cover`, so it runs after the loops of geometry.h and an exchange. */
ICE_POINTWISE void ice_seek_anchor(const ice_transport *transport, ice_local v) {
  if (!transport->cells[v].needs_anchor) return;
  for (ice_local k = transport->corner_start[v]; k < transport->corner_start[v + 1]; k++)
    if (transport->cover[ice_element_from(transport, k).node[1]] == ICE_ANCHORED) return;
  ice_raise_to(&transport->signals->may_be_loose, 1);
}

/* Empties the cells of loose triangles, but for those of held ice that would not cover them. */
ICE_POINTWISE void ice_remove_loose(const ice_transport *transport, ice_local v) {
  int n_loose = 0;
  for (ice_local k = transport->corner_start[v]; k < transport->corner_start[v + 1]; k++)
    n_loose += transport->is_loose[transport->corner[k] / 3];
  double *thickness = &ice_transport_values(transport, ICE_FIELD_THICKNESS)[v];
  const bool covers = *thickness >= ICE_THINNEST_FLOWING && !transport->is_pinch[v];
  if (n_loose == 0 || (n_loose < transport->cells[v].n_icy && !covers)) return;
  ice_enter(transport, ICE_BUDGET_ICEBERGS, v, -transport->cells[v].area * *thickness);
  *thickness = 0;
}

#endif
