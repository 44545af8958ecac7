/* A step of the thickness by Heun's method, with the velocity and the sources held. Each stage
 * follows ice_find_slope() of what it moves. No stage takes more from a cell than it holds, so only
 * sources can empty one. */
#ifndef ICE_TRANSPORT_STEP_H
#define ICE_TRANSPORT_STEP_H

#include "transport/flux.h"

/* The rate at which flow thickens a cell. Budgets half a step of what crosses its edges. */
ICE_POINTWISE double ice_flow_tendency(const ice_transport *transport, ice_local v) {
  const ice_inflow inflow = ice_inflow_at(transport, v);
  const double half = 0.5 * transport->step;
  ice_book_at_front(&transport->sheet, ICE_BUDGET_FRONT, v, -half * inflow.at_front);
  ice_budget_add(&transport->sheet, ICE_BUDGET_BOUNDARY, v, half * inflow.at_boundary);
  ice_budget_add(&transport->sheet, ICE_BUDGET_GROUNDING_LINE, v, -half * inflow.from_shelf);
  if (ice_cell_is_cut(transport, v))
    transport->rim[v].volume += half * (inflow.from_cells + inflow.at_front + inflow.at_boundary);
  return inflow.total / transport->cells[v].area;
}

ICE_POINTWISE void ice_predict_thickness(const ice_transport *transport, ice_local v) {
  ice_cell *cell = &transport->cells[v];
  const double thickness = transport->predicted[v] = transport->flowing[v];
  if (cell->area == 0) return;
  cell->tendency = ice_flow_tendency(transport, v);
  const ice_sources sources = ice_sources_at(transport, v);
  if (!transport->is_fixed[v])
    transport->predicted[v] =
        fmax(thickness + transport->step * (cell->tendency + sources.gain - sources.loss), 0.0);
}

ICE_POINTWISE void ice_correct_thickness(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_cell *cell = &transport->cells[v];
  if (cell->area == 0) return;
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  const double step = transport->step, before = *thickness;
  const ice_sources sources = ice_sources_at(transport, v);
  const double gained =
      step * (0.5 * (cell->tendency + ice_flow_tendency(transport, v)) + sources.gain);
  const double lost =
      fmin(step * sources.loss,
           fmax(transport->is_fixed[v] && before > 0 ? INFINITY : before + gained, 0.0));
  const bool is_cut = ice_cell_is_cut(transport, v);
  const double area = is_cut ? transport->rim[v].mean_area : cell->area;
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) {
    const double rate = sources.rate[i];
    ice_cell_gains(transport, (ice_budget_term)i, v,
                   area * (rate < 0 ? lost * (rate / sources.loss) : step * rate));
  }
  if (transport->is_fixed[v]) {
    if (!is_cut) ice_budget_add(sheet, ICE_BUDGET_BOUNDARY, v, area * (lost - gained));
    return;
  }
  *thickness = fmax(before + gained - lost, 0.0);

  /* Bare ground stays bare, and ice that has only begun to cover it is left to grow. */
  const double least = sheet->glacier.physics.min_thickness;
  if (*thickness < least && (before >= least || (transport->is_first && before > 0))) {
    ice_cell_gains(transport, ICE_BUDGET_MIN_THICKNESS, v, area * (least - *thickness));
    *thickness = least;
  }
}

#endif
