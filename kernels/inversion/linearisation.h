/* The parts of the Gauss-Newton matrix, over the square of the smoothing length:
 *
 *   A = prior + G^T K^-1 W K^-1 G
 *
 * K is the tangent, G the resistance by the controls, and W the weights of the misfit. G couples
 * the same vertices as K, so it is a matrix with the same pattern. */
#ifndef ICE_INVERSION_LINEARISATION_H
#define ICE_INVERSION_LINEARISATION_H

#include "inversion/laplacian.h"
#include "inversion/misfit.h"

typedef struct {
  ice_fit fit;
  ice_sparse pattern;
  float *g, *g_transposed; /* the blocks, which start as zeros [N] */
  float *weight;           /* W, for each owned vertex */
  float *diagonal;         /* of the preconditioner */
} ice_linearisation;

/* The ice around a vertex, as if it were a uniform slab. First as integrals, then as means. */
typedef struct {
  double area;      /* [m^2] */
  double bed;       /* the drag's derivative by the speed [Pa s m^-1] */
  double viscosity; /* times the thickness [Pa s m] */
  double by_p;      /* the drag's derivative by its control [Pa] */
  double by_q;      /* that of the membrane stress, times the thickness [Pa m] */
  double drag_by_q; /* that of the drag, through shear [Pa] */
} ice_slab_model;

ICE_POINTWISE void ice_add_to_slab(ice_slab_model *slab, const ice_glacier *glacier,
                                   ice_element element, ice_shape shape, ice_corner_vectors u) {
  const double area = shape.twice_area / 6;
  const double grounded =
      ice_grounding_cut(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element))
          .positive_share;
  const ice_middle_column column = ice_middle_column_of(glacier, element, shape, u, grounded);
  const double viscosity = ice_element_viscosity(glacier, element, shape, u) *
                           column.viscosity_left *
                           ice_mean(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element));
  const double rate =
      sqrt(ice_effective_rate_squared(ice_scaled_strain_rate(shape, u), 0)) / shape.twice_area;
  const double n = 1 / ice_element_laws(glacier, element).n.inverse;
  slab->area += area;
  slab->viscosity += area * viscosity;
  slab->bed += area * column.beta * column.slope;
  slab->by_q += area * 4 * viscosity * rate;
  slab->drag_by_q += area * column.beta * column.speed * column.slope * n * column.shearing;
}

/* What the data add to A for a wave in a slab falls with its wavenumber k, while the prior's part
 * grows as k^2. This is the data's part where the two cross, for each control [m^-2]. Added to the
 * prior, it preconditions A. The shortest wave of the mesh counts in full. */
ICE_POINTWISE ice_vec2 ice_crossing_stiffness(ice_slab_model slab, double weight, double reach) {
  enum { WAVES = 24 };
  const double factor = pow(4 * reach * reach / slab.area, 1.0 / (WAVES - 1));
  ice_vec2 most = {0, 0};
  double k2 = 1 / (reach * reach);
  for (int wave = 0; wave < WAVES; wave++) {
    const double stiffness = slab.bed + slab.viscosity * k2;
    const double response = weight / (slab.area * stiffness * stiffness);
    const double limit = wave < WAVES - 1 ? k2 : INFINITY;
    most.x = ice_greater(most.x, ice_lesser(response * slab.by_p * slab.by_p, limit));
    most.y = ice_greater(most.y, ice_lesser(response * (slab.by_q * slab.by_q * k2 / 2 +
                                                        slab.drag_by_q * slab.drag_by_q),
                                            limit));
    k2 *= factor;
  }
  return most;
}

/* Adds a triangle's part, for one control, to the rows of its first corner. Returns the force at
 * that corner if the control rose by 1 all around [N]. */
ICE_POINTWISE ice_vec2 ice_add_to_g(const ice_linearisation *job, ice_element element,
                                    const ice_sensitivity *by_field, int control) {
  ice_vec2 force = {0, 0};
  const ice_vec2 *by_control = job->fit.by_control;
  const double own = control ? by_control[element.node[0]].y : by_control[element.node[0]].x;
  ICE_UNROLL
  for (int j = 0; j < 3; j++) {
    const double other = control ? by_control[element.node[j]].y : by_control[element.node[j]].x;
    const int64_t at = 4 * (int64_t)ice_entry_of(&job->pattern, element.node[0], element.node[j]);
    const ice_vec2 push = {other * by_field->by[j].x.at[0], other * by_field->by[j].y.at[0]};
    job->g[at + 2 * (int64_t)control] += (float)push.x;
    job->g[at + 2 * (int64_t)control + 1] += (float)push.y;
    job->g_transposed[at + control] += (float)(own * by_field->by[0].x.at[j]);
    job->g_transposed[at + control + 2] += (float)(own * by_field->by[0].y.at[j]);
    force = ice_vec2_add(force, push);
  }
  return force;
}

/* For each owned vertex. */
ICE_POINTWISE void ice_linearise_row(const ice_linearisation *job, ice_local v) {
  const ice_fit *fit = &job->fit;
  const ice_sheet *sheet = &fit->sheet;
  const ice_glacier *glacier = &sheet->glacier;
  ice_slab_model slab = {0, 0, 0, 0, 0, 0};
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (!ice_element_has_ice(glacier, element)) continue;
    const ice_shape shape = ice_sheet_shape(sheet, element);
    const ice_corner_vectors u = ice_element_vectors(sheet->velocity, element);
    ice_add_to_slab(&slab, glacier, element, shape, u);
    for (int control = 0; control < 2; control++) {
      if (control ? fit->hardness == ICE_FIT_NOWHERE : fit->friction == ICE_FIELDS) continue;
      const ice_sensitivity by_field = ice_element_sensitivity(
          glacier, control ? ICE_FIELD_GLEN_HARDNESS : fit->friction, element, shape, u);
      const ice_vec2 force = ice_add_to_g(job, element, &by_field, control);
      if (!control) slab.by_p += hypot(force.x, force.y);
    }
  }
  const double weight = ice_misfit_at(fit, v).weight / (fit->smoothing * fit->smoothing);
  job->weight[v] = (float)weight;

  ice_vec2 data = {0, 0};
  if (weight > 0) {
    const double hardening =
        fit->hardness == ICE_FIT_NOWHERE
            ? 0
            : fit->by_control[v].y / ice_sheet_at(sheet, ICE_FIELD_GLEN_HARDNESS, v);
    slab.bed /= slab.area, slab.viscosity /= slab.area;
    slab.by_p /= slab.area, slab.by_q *= hardening / slab.area;
    slab.drag_by_q *= hardening / slab.area;
    data = ice_crossing_stiffness(slab, weight, fit->reach);
  }
  const double decay = ice_vertex_area(sheet, v) / (fit->reach * fit->reach);
  ice_block_store(job->diagonal, v, 2, 2,
                  ice_diagonal_block(decay + slab.area * data.x, decay + slab.area * data.y));
}

/* The right-hand sides and the answers of the solves with K, for each owned vertex. The functions
 * that set the force return its square. */
typedef struct {
  ice_fit fit;
  const float *weight;
  ice_vec2 *force;
  const ice_vec2 *correction; /* of the last solve, in units of `scale` */
  double scale;
  ice_vec2f *narrow; /* what G gives, and what its transpose takes */
} ice_response;

ICE_POINTWISE double ice_set_free_force(const ice_response *job, ice_local v, double factor,
                                        ice_vec2 vector) {
  const ice_sheet *sheet = &job->fit.sheet;
  const ice_vec2 scaled = {factor * vector.x, factor * vector.y};
  const ice_vec2 force = ice_free_part(scaled, sheet->constraint[v], sheet->directions);
  job->force[v] = force;
  return force.x * force.x + force.y * force.y;
}

ICE_POINTWISE double ice_pull_of_misfit(const ice_response *job, ice_local v) {
  return ice_set_free_force(job, v, job->weight[v], ice_misfit_at(&job->fit, v).excess);
}

ICE_POINTWISE double ice_pull_of_controls(const ice_response *job, ice_local v) {
  const ice_vec2 force = {job->narrow[v].x, job->narrow[v].y};
  return ice_set_free_force(job, v, 1, force);
}

ICE_POINTWISE double ice_pull_of_response(const ice_response *job, ice_local v) {
  return ice_set_free_force(job, v, job->scale * job->weight[v], job->correction[v]);
}

ICE_POINTWISE void ice_narrow_correction(const ice_response *job, ice_local v) {
  const ice_vec2f narrow = {(float)job->correction[v].x, (float)job->correction[v].y};
  job->narrow[v] = narrow;
}

#endif
