/* What the tiled back ends share: their arrays, and the work of one element of a tile. */
#ifndef ICE_BACKEND_TILED_H
#define ICE_BACKEND_TILED_H

#include "backend/backend.h"
#include "physics/element.h"

/* ice_tile.content: what a sweep has to do in a tile. */
enum { ICE_HAS_ICE = 1, ICE_HAS_DRAG = 2, ICE_HAS_PIECES = 4, ICE_HAS_CONSTRAINTS = 8 };

/* All in the memory of the processor that sweeps. */
typedef struct {
  ice_tile_plan plan;
  ice_glacier glacier;
  const ice_vec2 *position, *directions;
  ice_vec2 *load;
  int32_t *constraint;
  /* For each element of the plan. Those that the laws don't need are NULL. */
  double *stiffness, *strength[3], *limit[3];
  double *column_stiffness, *gamma; /* see ice_shear */
  double *inverse_n, *inverse_m;    /* of exponents that vary */
} ice_tiled;

/* Of exponents that vary, only the kind. */
ICE_POINTWISE ice_laws ice_laws_of(const ice_glacier *glacier) {
  const ice_field *n = &glacier->fields[ICE_FIELD_GLEN_EXPONENT];
  const ice_field *m = &glacier->fields[ICE_FIELD_FRICTION_EXPONENT];
  const ice_laws laws = {{ice_exponent_kind_of(n), n->values ? 0 : 1 / n->uniform},
                         {ice_friction_form(glacier->physics.friction_law),
                          {ice_exponent_kind_of(m), m->values ? 0 : 1 / m->uniform},
                          glacier->physics.speed_floor},
                         ice_shears(&glacier->physics)};
  return laws;
}

/* With the exponents of element `e`, if they vary. */
ICE_POINTWISE ice_laws ice_laws_at(const ice_tiled *tiled, ice_laws laws, ice_local e) {
  if (laws.n.kind == ICE_EXPONENT_ANY && tiled->inverse_n) laws.n.inverse = tiled->inverse_n[e];
  if (laws.drag.m.kind == ICE_EXPONENT_ANY && tiled->inverse_m)
    laws.drag.m.inverse = tiled->inverse_m[e];
  return laws;
}

/* Points to the sheet's arrays, and allocates those of the elements that its laws need. */
static inline void ice_tiled_bind(ice_tiled *tiled, const ice_sheet *sheet,
                                  const ice_backend *backend, ice_queue *queue) {
  tiled->glacier = sheet->glacier;
  tiled->position = sheet->position;
  tiled->directions = sheet->directions;
  tiled->load = sheet->load;
  tiled->constraint = sheet->constraint;
  const ice_field *fields = tiled->glacier.fields;
  const bool limited = ice_friction_form(tiled->glacier.physics.friction_law) != ICE_DRAG_POWER;
  const struct {
    double **array;
    bool needed;
  } arrays[] = {{&tiled->stiffness, true},
                {&tiled->strength[0], true},
                {&tiled->strength[1], true},
                {&tiled->strength[2], true},
                {&tiled->limit[0], limited},
                {&tiled->limit[1], limited},
                {&tiled->limit[2], limited},
                {&tiled->column_stiffness, ice_shears(&tiled->glacier.physics)},
                {&tiled->gamma, ice_shears(&tiled->glacier.physics)},
                {&tiled->inverse_n, fields[ICE_FIELD_GLEN_EXPONENT].location == ICE_AT_FACES},
                {&tiled->inverse_m, fields[ICE_FIELD_FRICTION_EXPONENT].location == ICE_AT_FACES}};
  for (int i = 0; i < ICE_COUNT(arrays); i++)
    if (arrays[i].needed && !*arrays[i].array)
      *arrays[i].array = (double *)backend->allocate(queue, ICE_WORKING_MEMORY,
                                                     tiled->plan.n_elements, sizeof(double));
}

/* Element `e` of the plan, which lies in `tile`, as the domain knows it. */
ICE_POINTWISE ice_element ice_tile_element(const ice_tile_plan *plan, const ice_tile *tile,
                                           ice_local e) {
  ice_element element;
  element.face = ice_tile_face(plan, e);
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    element.node[i] = ice_tile_node(plan, tile, plan->corners[i][e].vertex);
  return element;
}

/* Stores the coefficients of element `e`, and returns what it adds to its tile's content. */
ICE_POINTWISE uint32_t ice_prepare_element(const ice_tiled *tiled, const ice_tile *tile,
                                           ice_local e) {
  const ice_glacier *glacier = &tiled->glacier;
  const ice_element element = ice_tile_element(&tiled->plan, tile, e);
  const ice_coefficients coefficients = ice_element_coefficients(
      glacier, element, ice_triangle_shape(ice_element_vectors(tiled->position, element)));
  uint32_t content = (ice_element_has_ice(glacier, element) ? ICE_HAS_ICE : 0) |
                     (ice_drag_is_piecewise(glacier, element) ? ICE_HAS_PIECES : 0);
  tiled->stiffness[e] = coefficients.stiffness;
  ICE_UNROLL
  for (int q = 0; q < 3; q++) {
    tiled->strength[q][e] = coefficients.drag[q].strength;
    if (tiled->limit[q]) tiled->limit[q][e] = coefficients.drag[q].limit;
    if (coefficients.drag[q].strength != 0) content |= ICE_HAS_DRAG;
  }
  if (tiled->gamma) {
    tiled->column_stiffness[e] = coefficients.shear.stiffness;
    tiled->gamma[e] = coefficients.shear.gamma;
  }
  if (tiled->inverse_n)
    tiled->inverse_n[e] = 1 / glacier->fields[ICE_FIELD_GLEN_EXPONENT].values[element.face];
  if (tiled->inverse_m)
    tiled->inverse_m[e] = 1 / glacier->fields[ICE_FIELD_FRICTION_EXPONENT].values[element.face];
  return content;
}

/* The drag of element `e` if it acts on pieces, and otherwise nothing. */
ICE_POINTWISE bool ice_piecewise_resistance(const ice_tiled *tiled, const ice_tile *tile,
                                            ice_local e, bool shears, const ice_vec2 *velocity,
                                            ice_resistance *resistance) {
  const ice_glacier *glacier = &tiled->glacier;
  const ice_element element = ice_tile_element(&tiled->plan, tile, e);
  if (!ice_drag_is_piecewise(glacier, element)) return false;
  const ice_resistance none = {{{{0, 0, 0}}, {{0, 0, 0}}}, {0, 0, 0}, {0, 0, 0}};
  *resistance = none;
  const ice_shape shape = ice_triangle_shape(ice_element_vectors(tiled->position, element));
  const ice_corner_vectors u = ice_element_vectors(velocity, element);
  if (shears)
    ice_add_piecewise_shear(resistance, glacier, element, shape, u);
  else
    ice_add_piecewise_drag(resistance, glacier, element, shape, u);
  return true;
}

/* Adds the drag to the tangent of element `e`. `pieces` may be false if the scheme has none. */
ICE_POINTWISE void ice_add_tiled_drag_tangent(ice_tangent *tangent, const ice_tiled *tiled,
                                              const ice_tile *tile, ice_local e, ice_laws laws,
                                              bool pieces, const ice_jacobian *job, ice_shape shape,
                                              const ice_iterates *velocity) {
  const ice_glacier *glacier = &tiled->glacier;
  if (tile->content & ICE_HAS_DRAG) {
    ice_drag drag[3]; /* all loaded at once, as each would wait for the work on the last */
    ICE_UNROLL
    for (int q = 0; q < 3; q++) {
      drag[q].strength = tiled->strength[q][e];
      drag[q].limit = laws.drag.form == ICE_DRAG_POWER ? 0 : tiled->limit[q][e];
    }
    if (laws.shears) {
      const ice_shear shear = {tiled->column_stiffness[e], tiled->gamma[e]};
      ice_add_shear_tangent(
          job, e, tangent, laws, shear, drag,
          ice_strain_of(shape, velocity->now, laws.n, glacier->physics.strain_rate_floor),
          velocity);
    } else {
      ICE_UNROLL
      for (int q = 0; q < 3; q++)
        ice_add_point_tangent(job, e, q, tangent, laws.drag, drag[q], velocity);
    }
  }
  if (!pieces || !(tile->content & ICE_HAS_PIECES)) return;
  const ice_element element = ice_tile_element(&tiled->plan, tile, e);
  if (!ice_drag_is_piecewise(glacier, element)) return;
  if (laws.shears)
    *tangent =
        ice_with_columns(*tangent, glacier, element, shape, *velocity, ice_stress_dual(job, e));
  else
    ice_add_piecewise_tangent(tangent, glacier, element, shape, velocity);
}

/* The least that a sweep must read and write for a tile. Halos count as found in a cache. */
static inline double ice_tile_traffic(const ice_tiled *tiled, const ice_tile *tile) {
  if (!(tile->content & ICE_HAS_ICE)) return sizeof *tile;
  const int drag_arrays =
      3 + (tiled->limit[0] ? 3 : 0) + (tiled->gamma ? 2 : 0) + (tiled->inverse_m != NULL);
  const int arrays =
      1 + (tiled->inverse_n != NULL) + (tile->content & ICE_HAS_DRAG ? drag_arrays : 0);
  const size_t per_element = 3 * sizeof(ice_tile_corner) + arrays * sizeof(double);
  const size_t per_vertex = 4 * sizeof(ice_vec2) /* position, load, velocity in and out */ +
                            2 * sizeof(ice_vec2f) + (tiled->plan.slots ? sizeof(ice_slot_run) : 0) +
                            (tile->content & ICE_HAS_CONSTRAINTS ? sizeof(int32_t) : 0);
  return (double)(sizeof *tile + tile->n_halo * sizeof(ice_local) + tile->n_owned * per_vertex +
                  tile->n_elements * per_element);
}

#endif
