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
          .positive_share;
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

/* What a prescribed velocity brings in through a side, beyond a glancing angle [m^2 s^-1]. */
ICE_POINTWISE double ice_steep_inflow(ice_vec2 u, ice_vec2 normal) {
  const double glancing = 0.25;
  return -(u.x * normal.x + u.y * normal.y) -
         glancing * hypot(u.x, u.y) * hypot(normal.x, normal.y);
}

/* Sets an owned vertex's cell up for a step. Returns whether ice enters it from outside the mesh.
 */
ICE_POINTWISE bool ice_prepare_cell(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  ice_cell cell = {0, 0, 0, 0, 0};
  bool has_inflow = false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!sheet->in_extent[element.face]) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const double area = shape.twice_area / 6,
                 melting = area * ice_melting_share(sheet->glacier.physics.melt,
                                                    ice_glacier_corners(&sheet->glacier,
                                                                        ICE_FIELD_OCEAN_LEVELSET,
                                                                        element));
    cell.area += area;
    cell.melting += melting;
    if (melting > 0 && !ice_touches_ocean(sheet, element)) cell.enclosed += melting;
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_corner_vectors velocity = ice_element_vectors(sheet->velocity, element);
    ICE_UNROLL
    for (int other = 1; other < 3; other++) {
      cell.outflow += fmax(ice_sweep_through(ice_inner_edge(shape, other), velocity), 0.0);
      const int side = ice_side_to(sheet->sides, k, other);
      const ice_cell_edge outer = ice_outer_edge(shape, other);
      if (side & ICE_SIDE_OPEN) {
        cell.outflow += fmax(ice_sweep_through(outer, velocity), 0.0);
        has_inflow |=
            !(side & ICE_SIDE_FRONT) && ice_steep_inflow(sheet->velocity[v], outer.normal) > 0;
      } else if (ice_side_ends_ice(sheet, element, other)) {
        cell.outflow += fmax(ice_sweep_at_rim(sheet, element, shape, outer, velocity), 0.0);
      }
    }
  }
  if (cell.area > 0) cell.melting /= cell.area, cell.enclosed /= cell.area;
  transport->cells[v] = cell;
  return has_inflow;
}

ICE_POINTWISE void ice_signal_inverse_step(const ice_sheet *sheet, double inverse_step) {
  int64_t bits; /* which rise as a positive double does */
  memcpy(&bits, &inverse_step, sizeof bits);
  ice_atomic_max(&sheet->signals->inverse_step, bits);
}

/* A cell keeps its thickness where that is pinned, and where a prescribed velocity brings in ice of
 * no named thickness. */
ICE_POINTWISE void ice_limit_step_at_vertex(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const bool has_inflow = ice_prepare_cell(transport, v);
  transport->is_fixed[v] = isnan(ice_fixed_at(&sheet->glacier.fields[ICE_FIELD_FIXED_THICKNESS], v))
                               ? has_inflow && sheet->constraint[v] != ice_wall_at(sheet, v)
                               : !ice_lies(sheet, v, ICE_ON_INLET);
  const ice_cell *cell = &transport->cells[v];
  if (cell->area == 0 || transport->is_fixed[v]) return;
  double coupling = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    if (sheet->glacier.ice_mask[sheet->corner[k] / 3])
      coupling = fmax(coupling, (double)transport->relaxation_rate[sheet->corner[k] / 3]);
  const double most_emptied = 0.8;
  ice_signal_inverse_step(sheet, fmax(cell->outflow / (most_emptied * cell->area) + coupling,
                                      ice_source_rate(transport, v)));
}

#endif
