/* The end of a step, once ice has flowed: its sources, to second order in the state. */
#ifndef ICE_TRANSPORT_SOURCES_H
#define ICE_TRANSPORT_SOURCES_H

#include "transport/survey.h"
#include "transport/threshold.h"

/* Sums of sizes, over the cells [m^3]. */
enum {
  ICE_STEP_ERROR,   /* of what the second estimate of the sources has changed of the first */
  ICE_STEP_CHANGE,  /* of the change in thickness */
  ICE_STEP_SOURCES, /* of the sources */
  ICE_STEP_AREA,    /* [m^2] */
  ICE_STEP_SQUARES, /* of the change in thickness [m^4] */
  ICE_STEP_SUMS
};

/* For each owned vertex, if the sources respond: the thickness that they would give if held. */
ICE_POINTWISE void ice_hold_sources(const ice_transport *transport, ice_local v) {
  const ice_cell cell = transport->cells[v];
  const ice_passage passage = transport->passages[v];
  const ice_sources sources = transport->first_sources[v] =
      ice_sources_at(&transport->sheet, &cell, v);
  if (cell.is_fixed || cell.area == 0) return;
  ice_sheet_values(&transport->sheet, ICE_FIELD_THICKNESS)[v] =
      ice_greater(passage.before + passage.flowed + transport->step * ice_net_source(sources), 0);
}

/* For the grounding line that the geometry has now. Returns whether that changes anything. */
ICE_POINTWISE bool ice_share_melt_anew(ice_cell *cell, const ice_sheet *sheet, ice_local v) {
  bool is_even = cell->melting == (ice_is_grounded(sheet, v) ? 0 : 1);
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    is_even &= ice_is_grounded(sheet, element.node[1]) == (cell->melting == 0);
    is_even &= ice_is_grounded(sheet, element.node[2]) == (cell->melting == 0);
  }
  if (is_even) return false;
  const ice_vec2 shares = ice_melting_shares(sheet, v);
  const bool changes = shares.x != cell->melting;
  cell->melting = shares.x, cell->enclosed = shares.y;
  return changes;
}

/* The weight of the later sources in the mean over a step, if they add `response` more than the
 * first as the thickness rises [m].
 *
 * Heun's method weighs the two alike, and blows up if they would undo more than z = 2 times that
 * rise. This weight leaves 1 / (1 + z + z^2 / 2) of a disturbance, which is L-stable and of second
 * order. */
ICE_POINTWISE double ice_weight_of_later(double response, double rise) {
  const double smallest = 1e-12 /* [m] */;
  const double z = response * rise < 0 && fabs(rise) > smallest ? -response / rise : 0;
  return (1 + z) / (2 + z * (2 + z));
}

ICE_POINTWISE ice_sources ice_mean_sources(ice_sources first, ice_sources later, double weight) {
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) first.rate[i] += weight * (later.rate[i] - first.rate[i]);
  return first;
}

/* Books a gain that a cell's own volume does not follow from [m^3]. */
ICE_POINTWISE void ice_cell_gains(const ice_transport *transport, ice_local v, ice_budget_term term,
                                  double volume) {
  ice_budget_add(&transport->sheet, term, v, volume);
  if (volume != 0 && ice_cell_is_cut(transport, v)) transport->rim[v].volume += volume;
}

/* What sources add over a step [m]. Those that take ice stop when there is none. Ice that has
 * flowed on stays gained, by the source that was thought to give most. */
ICE_POINTWISE ice_sources ice_added_by(ice_sources sources, ice_sources first, double step,
                                       double available) {
  double gain = 0, loss = 0;
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) {
    gain += step * ice_greater(sources.rate[i], 0);
    loss -= step * ice_lesser(sources.rate[i], 0);
  }
  const double lost = ice_lesser(loss, ice_greater(available + gain, 0)),
               share = lost < loss ? lost / loss : 1;
  double owed = ice_greater(-available - gain, 0);
  const double most = ice_greater(first.rate[0], ice_greater(first.rate[1], first.rate[2]));
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) {
    sources.rate[i] *= step * (sources.rate[i] < 0 ? share : 1);
    if (first.rate[i] == most && most > 0) sources.rate[i] += owed, owed = 0;
  }
  return sources;
}

/* For each owned vertex. */
ICE_POINTWISE void ice_add_sources(const ice_transport *transport, ice_local v, double *sums) {
  const ice_sheet *sheet = &transport->sheet;
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  ice_cell cell = transport->cells[v];
  const ice_passage passage = transport->passages[v];
  if (cell.area == 0) return;
  const bool is_cut = ice_cell_is_cut(transport, v),
             melts_anew = transport->has_melt && sheet->grounding_line_moves &&
                          ice_share_melt_anew(&cell, sheet, v);
  const double step = transport->step, before = passage.before, flowed = passage.flowed,
               area = is_cut ? transport->rim[v].mean_area : cell.area;
  const ice_sources later = ice_sources_at(sheet, &cell, v),
                    first = transport->sources_respond ? transport->first_sources[v] : later;
  const double at_first = ice_net_source(first), at_last = ice_net_source(later);
  const ice_threshold threshold = ice_find_threshold(transport, v, at_first, at_last);
  const double weight =
      threshold.is_found
          ? threshold.weight
          : ice_weight_of_later(step * (at_last - at_first), melts_anew ? 0 : *thickness - before);
  const ice_sources by_source =
      ice_added_by(ice_mean_sources(first, later, weight), first, step,
                   cell.is_fixed && before > 0 ? INFINITY : before + flowed);
  const double added = ice_net_source(by_source);
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++)
    ice_cell_gains(transport, v, (ice_budget_term)i, area * by_source.rate[i]);
  if (cell.is_fixed) {
    *thickness = before;
    if (!is_cut) ice_budget_add(sheet, ICE_BUDGET_BOUNDARY, v, -area * (flowed + added));
    return;
  }

  /* Bare ground stays bare, and ice that has only begun to cover it is left to grow. */
  const double thinnest = sheet->glacier.physics.min_thickness,
               least = before >= thinnest || (transport->is_first && before > 0) ? thinnest : 0;
  const double left = before + flowed + added, rounding = 1e-15 * fabs(added);
  const double reached = left > rounding ? left : 0, after = ice_greater(reached, least);
  ice_cell_gains(transport, v, ICE_BUDGET_MIN_THICKNESS, area * (after - reached));
  *thickness = after;
  if (!transport->sources_respond) return;
  const double held = ice_greater(before + flowed + step * at_first, least);
  if (!threshold.holds)
    sums[ICE_STEP_ERROR] += area * ice_greater(threshold.effect, fabs(after - held));
  /* Only the next update can tell whether the ocean gets under ice that has just come afloat. */
  if (melts_anew && sheet->water && transport->earlier_water[v] == ICE_DRY)
    sums[ICE_STEP_ERROR] +=
        area * step / 2 * cell.enclosed * fabs(ice_sheet_at(sheet, ICE_FIELD_BASAL_MELT, v));
  sums[ICE_STEP_CHANGE] += area * fabs(after - before);
  sums[ICE_STEP_SOURCES] += area * fabs(added);
  sums[ICE_STEP_SQUARES] += area * (after - before) * (after - before);
  sums[ICE_STEP_AREA] += area;
}

#endif
