/* How long a time step may be: the CFL limit, the relaxation of bumps, and the sources. */
#ifndef ICE_TRANSPORT_TIMESTEP_H
#define ICE_TRANSPORT_TIMESTEP_H

#include "transport/flux.h"

/* Velocity answers a change in thickness at once, and a step that keeps it as it was must not
 * overshoot. This is the rate at which the shortest bump that the triangle can hold would flatten,
 * against drag and viscosity. */
ICE_POINTWISE double ice_relaxation_rate(const ice_glacier *glacier, ice_element element,
                                         ice_shape shape, ice_corner_vectors velocity) {
  const ice_physics *physics = &glacier->physics;
  const double thickness = ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element));
  const double inverse_n = ice_exponent_inverse(
      ice_element_exponent(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element));
  double resistance = 4 * ice_element_viscosity(glacier, element, shape, velocity) * thickness *
                      fmin(inverse_n, 1.0);
  double density = physics->ice_density * (1 - physics->ice_density / physics->water_density);

  const double grounded =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element))
          .grounded_fraction;
  if (grounded > 0) {
    const ice_corners middle = {{1.0 / 3, 1.0 / 3, 1.0 / 3}};
    const ice_drag_law law = ice_element_drag_law(glacier, element);
    const ice_drag drag = ice_friction_at(glacier, element, middle, grounded);
    const ice_vec2 u = ice_vector_at(velocity, middle);
    const double speed_squared = u.x * u.x + u.y * u.y + law.speed_floor * law.speed_floor;
    double longest_squared = 0;
    ICE_UNROLL
    for (int i = 0; i < 3; i++)
      longest_squared = fmax(longest_squared, shape.gradient.x.at[i] * shape.gradient.x.at[i] +
                                                  shape.gradient.y.at[i] * shape.gradient.y.at[i]);
    const double spacing_squared = 2 * shape.twice_area * shape.twice_area / longest_squared;
    resistance += ice_drag_coefficient(law, drag, speed_squared) *
                  fmin(ice_drag_slope(law, drag, speed_squared), 1.0) * spacing_squared / 4;
    density = physics->ice_density;
  }
  return density * physics->gravity * thickness * thickness / resistance;
}

ICE_POINTWISE void ice_limit_step_at_face(const ice_transport *transport, ice_local face) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_element element = ice_sheet_element(sheet, face);
  if (!ice_element_has_ice(&sheet->glacier, element)) return;
  transport->relaxation_rate[face] =
      (float)(0.5 * ice_relaxation_rate(&sheet->glacier, element, ice_sheet_shape(sheet, element),
                                        ice_element_vectors(sheet->velocity, element)));
}

/* Sources may change the thickness by a tenth in a step, or by 10 m. */
ICE_POINTWISE double ice_source_rate(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_sources sources = ice_sources_at(transport, v);
  const double thickness = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v),
               net = sources.gain - sources.loss;
  const double allowed = fmax(0.1 * thickness, 10.0);
  const bool runs_out_first = net < 0 && thickness - sheet->glacier.physics.min_thickness < allowed;
  return runs_out_first ? 0 : fabs(net) / allowed;
}

/* Also sets the cell up for the step. It keeps its thickness where that is given,
 * and where a prescribed velocity brings ice in at more than a glancing angle. */
ICE_POINTWISE void ice_limit_step_at_vertex(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const double most_emptied = 0.8, glancing = 0.25;
  double area = 0, melting = 0, outflow = 0, coupling = 0, inlet = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!sheet->in_extent[element.face]) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corners level =
        ice_glacier_corners(&sheet->glacier, ICE_FIELD_OCEAN_LEVELSET, element);
    area += shape.twice_area / 6;
    melting += shape.twice_area / 6 * ice_melting_share(sheet->glacier.physics.melt, level, 0);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    coupling = fmax(coupling, (double)transport->relaxation_rate[element.face]);
    const ice_corner_vectors velocity = ice_element_vectors(sheet->velocity, element);
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      outflow += fmax(ice_sweep_through(ice_inner_edge(shape, other), velocity), 0.0);
      const int side = ice_side_to(sheet->sides, k, other);
      if (!(side & ICE_SIDE_OPEN)) continue;
      const ice_cell_edge outer = ice_outer_edge(shape, other);
      outflow += fmax(ice_sweep_through(outer, velocity), 0.0);
      const ice_vec2 u = sheet->velocity[v], n = outer.normal;
      if (!(side & ICE_SIDE_FRONT))
        inlet += fmax(-(u.x * n.x + u.y * n.y) - glancing * hypot(u.x, u.y) * hypot(n.x, n.y), 0.0);
    }
  }
  ice_cell *cell = &transport->cells[v];
  cell->area = area;
  cell->melting = area > 0 ? melting / area : 0;
  cell->outflow = outflow;
  transport->is_fixed[v] =
      !isnan(ice_fixed_at(&sheet->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v)) ||
      (inlet > 0 && sheet->constraint[v] != ice_wall_at(sheet, v));
  if (cell->area == 0 || transport->is_fixed[v]) return;
  const double inverse_step =
      fmax(outflow / (most_emptied * cell->area) + coupling, ice_source_rate(transport, v));
  int64_t bits; /* which rise as a positive double does */
  memcpy(&bits, &inverse_step, sizeof bits);
  ice_atomic_max(&sheet->signals->inverse_step, bits);
}

#endif
