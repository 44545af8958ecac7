/* Totals over the ice. */
#ifndef ICE_TRANSPORT_TOTALS_H
#define ICE_TRANSPORT_TOTALS_H

#include "transport/cell.h"

/* These follow the books, which can be totalled too. */
typedef enum {
  ICE_VOLUME = ICE_BUDGET_TERMS,
  ICE_VOLUME_ABOVE_FLOTATION,
  ICE_GROUNDED_AREA,
  ICE_FLOATING_AREA,
} ice_total;

typedef struct {
  ice_transport transport;
  int total; /* an ice_budget_term or an ice_total */
} ice_measurement;

ICE_POINTWISE double ice_cell_area(const ice_transport *transport, ice_local v, bool grounded) {
  double area = 0;
  for (ice_local k = transport->corner_start[v]; k < transport->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(transport, k);
    if (!ice_element_has_ice(&transport->glacier, element)) continue;
    const double share = ice_grounding_cut(ice_glacier_corners(&transport->glacier,
                                                               ICE_FIELD_OCEAN_LEVELSET, element))
                             .grounded_fraction;
    area += (grounded ? share : 1 - share) * ice_transport_shape(transport, element).twice_area / 6;
  }
  return area;
}

ICE_POINTWISE double ice_measure_vertex(const ice_measurement *job, ice_local v) {
  const ice_transport *transport = &job->transport;
  if (job->total < ICE_BUDGET_TERMS)
    return transport->books[(int64_t)job->total * transport->n_owned + v];
  if (job->total >= ICE_GROUNDED_AREA)
    return ice_cell_area(transport, v, job->total == ICE_GROUNDED_AREA);
  const double thickness = ice_transport_at(transport, ICE_FIELD_THICKNESS, v);
  if (job->total == ICE_VOLUME) return transport->cells[v].area * thickness;
  if (ice_transport_at(transport, ICE_FIELD_OCEAN_LEVELSET, v) <= 0) return 0;
  const double above = ice_height_above_flotation(
      &transport->glacier.physics, thickness, ice_transport_at(transport, ICE_FIELD_BASE, v),
      ice_transport_at(transport, ICE_FIELD_SEA_LEVEL, v));
  return transport->cells[v].area * fmin(fmax(above, 0.0), thickness);
}

#endif
