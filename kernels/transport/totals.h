/* Totals over the ice. */
#ifndef ICE_TRANSPORT_TOTALS_H
#define ICE_TRANSPORT_TOTALS_H

#include "transport/cell.h"

/* These follow the books, which can be totalled too. */
typedef enum {
  ICE_VOLUME = ICE_BOOKS,
  ICE_VOLUME_ABOVE_FLOTATION,
  ICE_GROUNDED_AREA,
  ICE_FLOATING_AREA,
} ice_total;

typedef struct {
  ice_sheet sheet;
  int total; /* an ice_book or an ice_total */
} ice_measurement;

ICE_POINTWISE double ice_cell_area(const ice_sheet *sheet, ice_local v, bool grounded) {
  double area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const double share =
        ice_grounding_cut(ice_glacier_corners(&sheet->glacier, ICE_OCEAN_LEVELSET, element))
            .grounded_fraction;
    area += (grounded ? share : 1 - share) * ice_sheet_shape(sheet, element).twice_area / 6;
  }
  return area;
}

ICE_POINTWISE double ice_measure_vertex(const ice_measurement *job, ice_local v) {
  const ice_sheet *sheet = &job->sheet;
  if (job->total < ICE_BOOKS) return sheet->books[(int64_t)job->total * sheet->n_owned + v];
  if (job->total >= ICE_GROUNDED_AREA)
    return ice_cell_area(sheet, v, job->total == ICE_GROUNDED_AREA);
  const double thickness = ice_sheet_at(sheet, ICE_THICKNESS, v);
  if (job->total == ICE_VOLUME) return sheet->cells[v].area * thickness;
  if (ice_sheet_at(sheet, ICE_OCEAN_LEVELSET, v) <= 0) return 0;
  const double above = ice_height_above_flotation(&sheet->glacier.physics, thickness,
                                                  ice_sheet_at(sheet, ICE_BASE, v),
                                                  ice_sheet_at(sheet, ICE_SEA_LEVEL, v));
  return sheet->cells[v].area * fmin(fmax(above, 0.0), thickness);
}

#endif
