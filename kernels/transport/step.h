/* A step of the thickness by Heun's method, with the velocity and the sources held. Each stage
 * follows ice_find_slope() of what it moves. No stage takes more from a cell than it holds, so only
 * sources can empty one. */
#ifndef ICE_TRANSPORT_STEP_H
#define ICE_TRANSPORT_STEP_H

#include "transport/flux.h"

/* The rate at which flow thickens a cell. Books half a step of what crosses its open sides. */
ICE_POINTWISE double ice_book_flow(const ice_sheet *sheet, ice_local v) {
  const ice_inflow inflow = ice_inflow_at(sheet, v);
  ice_enter(sheet, ICE_BOOK_FRONT, v, 0.5 * sheet->step * inflow.at_front);
  ice_enter(sheet, ICE_BOOK_BOUNDARY, v, 0.5 * sheet->step * inflow.at_boundary);
  return (inflow.from_cells + inflow.at_front + inflow.at_boundary) / sheet->cells[v].area;
}

ICE_POINTWISE void ice_predict_thickness(const ice_sheet *sheet, ice_local v) {
  ice_cell *cell = &sheet->cells[v];
  const double thickness = sheet->predicted[v] = sheet->flowing[v];
  if (cell->area == 0) return;
  cell->tendency = ice_book_flow(sheet, v);
  const ice_sources sources = ice_sources_at(sheet, v);
  if (!cell->is_fixed)
    sheet->predicted[v] =
        fmax(thickness + sheet->step * (cell->tendency + sources.gain - sources.loss), 0.0);

  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    if (sheet->corner[k] % 3 == 0)
      ice_enter(sheet, ICE_BOOK_GROUNDING_LINE, v,
                sheet->step * ice_grounding_line_flux(sheet, ice_element_from(sheet, k)));
}

ICE_POINTWISE void ice_correct_thickness(const ice_sheet *sheet, ice_local v) {
  const ice_cell *cell = &sheet->cells[v];
  if (cell->area == 0) return;
  double *thickness = &ice_sheet_values(sheet, ICE_THICKNESS)[v];
  const double step = sheet->step, before = *thickness;
  const ice_sources sources = ice_sources_at(sheet, v);
  const double gained = step * (0.5 * (cell->tendency + ice_book_flow(sheet, v)) + sources.gain);
  const double lost = fmin(step * sources.loss,
                           fmax(cell->is_fixed && before > 0 ? INFINITY : before + gained, 0.0));
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) {
    const double rate = sources.rate[i];
    ice_enter(sheet, (ice_book)i, v,
              cell->area * (rate < 0 ? lost * (rate / sources.loss) : step * rate));
  }
  if (cell->is_fixed) {
    ice_enter(sheet, ICE_BOOK_BOUNDARY, v, cell->area * (lost - gained));
    return;
  }
  *thickness = fmax(before + gained - lost, 0.0);

  /* Bare ground stays bare, and ice that has only begun to cover it is left to grow. */
  const double least = sheet->glacier.physics.min_thickness;
  if (*thickness < least && (before >= least || (sheet->is_first && before > 0))) {
    ice_enter(sheet, ICE_BOOK_MIN_THICKNESS, v, cell->area * (least - *thickness));
    *thickness = least;
  }
}

#endif
