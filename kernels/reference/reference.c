/* The yardstick: a loop over triangles and a loop over vertices, on one thread. It shares the laws
 * with the other back ends, but has no tiles, and takes every power with pow(). */
#include "backend/algebra.h"
#include "backend/host.h"
#include "base/memory.h"
#include "physics/element.h"

struct ice_operator {
  ice_host_operator host;
  ice_coefficients *coefficients; /* for each face */
  ice_balance *balance;           /* for each node */
};

static ice_status open_device(const ice_comm *comm, int number, ice_device *device,
                              ice_error *err) {
  (void)comm, (void)number;
  *device = (ice_device){"plain serial loops", .free_bytes = INFINITY};
  return err->status;
}

static void prepare(ice_operator *op) {
  const ice_sheet *sheet = op->host.sheet;
  const ice_domain *domain = op->host.domain;
  for (ice_local f = 0; f < domain->n_faces; f++)
    op->coefficients[f] = ice_element_coefficients(&sheet->glacier, ice_domain_element(domain, f),
                                                   ice_domain_shape(domain, f));
}

static ice_operator *create(ice_queue *queue, const ice_domain *domain, const ice_tile_plan *plan,
                            const ice_sheet *sheet) {
  (void)plan;
  ice_operator *op = ice_alloc(1, sizeof *op);
  op->host = (ice_host_operator){queue, domain, sheet};
  op->coefficients = ice_alloc(domain->n_faces, sizeof *op->coefficients);
  op->balance = ice_alloc(domain->n_nodes, sizeof *op->balance);
  return op;
}

static void destroy(ice_operator *op) {
  free(op->coefficients);
  free(op->balance);
  free(op);
}

static ice_laws general_laws(const ice_glacier *glacier, ice_element element) {
  ice_laws laws = ice_element_laws(glacier, element);
  laws.n.kind = laws.drag.m.kind = ICE_EXPONENT_ANY;
  return laws;
}

static ice_resistance element_resistance(const ice_operator *op, ice_element element,
                                         const ice_vec2 *velocity) {
  const ice_glacier *glacier = &op->host.sheet->glacier;
  const ice_coefficients *coefficients = &op->coefficients[element.face];
  const ice_shape shape = ice_domain_shape(op->host.domain, element.face);
  const ice_corner_vectors u = ice_element_vectors(velocity, element);
  const ice_laws laws = general_laws(glacier, element);
  const double floor = glacier->physics.strain_rate_floor;
  const bool is_piecewise = ice_drag_is_piecewise(glacier, element);

  ice_resistance resistance =
      ice_membrane_resistance(shape, u, coefficients->stiffness, laws.n, floor);
  if (laws.shears) {
    ice_add_whole_shear(&resistance, laws, coefficients->shear, coefficients->drag,
                        ice_strain_of(shape, u, laws.n, floor), u);
    if (is_piecewise) ice_add_piecewise_shear(&resistance, glacier, element, shape, u);
    return resistance;
  }
  for (int q = 0; q < 3; q++)
    if (coefficients->drag[q].strength > 0)
      ice_add_drag(&resistance, laws.drag, coefficients->drag[q], ice_quadrature_point(q), u);
  if (is_piecewise) ice_add_piecewise_drag(&resistance, glacier, element, shape, u);
  return resistance;
}

static void sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep) {
  if (tiles == ICE_INTERIOR_TILES) return; /* without tiles, any triangle may read a ghost */
  const ice_sheet *sheet = op->host.sheet;
  const ice_domain *domain = op->host.domain;

  for (ice_local v = 0; v < domain->n_owned; v++)
    op->balance[v] = (ice_balance){.residual = sheet->load[v]};

  for (ice_local f = 0; f < domain->n_faces; f++) {
    const ice_element element = ice_domain_element(domain, f);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_resistance resistance = element_resistance(op, element, sweep->velocity);
    for (int i = 0; i < 3; i++) ice_balance_add(&op->balance[element.node[i]], &resistance, i);
  }

  for (ice_local v = 0; v < domain->n_owned; v++) {
    double terms[ICE_SWEEP_SUMS] = {0};
    ice_relax_vertex(sweep, v, sweep->velocity[v], ice_last_step(sweep, v, sweep->measure),
                     op->balance[v], sheet->constraint[v], sheet->directions,
                     sweep->measure ? terms : NULL);
    for (int s = 0; s < ICE_SWEEP_SUMS && sweep->measure; s++)
      ice_exact_sum_add(&op->host.queue->sums[s], terms[s]);
  }
}

static ice_tangent element_tangent(const ice_operator *op, ice_element element,
                                   const ice_jacobian *job) {
  const ice_glacier *glacier = &op->host.sheet->glacier;
  const ice_coefficients *coefficients = &op->coefficients[element.face];
  const ice_shape shape = ice_domain_shape(op->host.domain, element.face);
  const ice_iterates u = ice_iterates_of(job, element);
  const ice_laws laws = general_laws(glacier, element);
  const double floor = glacier->physics.strain_rate_floor;
  const bool is_piecewise = ice_drag_is_piecewise(glacier, element);
  const ice_local e = element.face;

  ice_tangent tangent =
      ice_start_tangent(job, e, shape, &u, coefficients->stiffness, laws.n, floor);
  if (laws.shears) {
    ice_add_shear_tangent(job, e, &tangent, laws, coefficients->shear, coefficients->drag,
                          ice_strain_of(shape, u.now, laws.n, floor), &u);
    return is_piecewise
               ? ice_with_columns(tangent, glacier, element, shape, u, ice_stress_dual(job, e))
               : tangent;
  }
  for (int q = 0; q < 3; q++)
    ice_add_point_tangent(job, e, q, &tangent, laws.drag, coefficients->drag[q], &u);
  if (is_piecewise) ice_add_piecewise_tangent(&tangent, glacier, element, shape, &u);
  return tangent;
}

static void assemble(ice_operator *op, const ice_jacobian *job) {
  const ice_sheet *sheet = op->host.sheet;
  const ice_domain *domain = op->host.domain;
  ice_clear_rows(job, 0, domain->n_owned);
  for (ice_local f = 0; f < domain->n_faces; f++) {
    const ice_element element = ice_domain_element(domain, f);
    if (!ice_element_has_ice(&sheet->glacier, element)) continue;
    const ice_tangent tangent = element_tangent(op, element, job);
    ice_scatter_tangent(job, element, &tangent);
  }
  for (ice_local v = 0; v < domain->n_owned; v++) ice_complete_row(job, v);
}

static double bytes_per_sweep(ice_operator *op) {
  const ice_domain *domain = op->host.domain;
  const size_t per_face = sizeof *domain->triangles + sizeof *op->coefficients;
  const size_t per_node =
      4 * sizeof(ice_vec2) + 2 * sizeof(ice_vec2f) + 2 * sizeof *op->balance + sizeof(int32_t);
  return (double)(domain->n_faces * per_face + domain->n_owned * per_node);
}

static void multiply(ice_queue *queue, const ice_product *job) {
  (void)queue;
  const ice_sparse *left = &job->left, *right = &job->right, *out = &job->out;
  for (ice_local row = 0; row < out->n_rows; row++)
    for (ice_local at = out->start[row]; at < out->start[row + 1]; at++) {
      ice_block sum = ice_no_block();
      for (ice_local e = left->start[row]; e < left->start[row + 1]; e++)
        for (ice_local k = right->start[left->column[e]]; k < right->start[left->column[e] + 1];
             k++)
          if (right->global_column[k] == out->global_column[at])
            sum = ice_block_multiply(sum, ice_entry_load(left, e, left->kind),
                                     ice_entry_load(right, k, right->kind), ice_width(left->kind));
      ice_entry_store(out, at, out->kind, sum);
    }
}

static void pass(ice_operator *op, ice_tile_set tiles, const ice_pass *job) {
  (void)op;
  const ice_block_kind kind = job->matrix.kind;
  for (ice_local row = 0; row < job->matrix.n_rows && tiles == ICE_BORDER_TILES; row++)
    ice_pass_finish_row(job, row, ice_pass_sum(job, row, 0, 1, kind), ice_height(kind));
}

static void smooth_patch(const ice_patch_smoothing *job, ice_patch patch) {
  const ice_pass product = {.matrix = job->a, .x = job->x, .row_sums = job->row_sums};
  ice_motion first_residual[ICE_PATCH_ROWS];
  ice_patch_row rows[ICE_PATCH_ROWS] = {0};
  for (ice_local row = patch.first; row < patch.end; row++) {
    first_residual[row - patch.first] =
        ice_motion_load(job->b, row, 2) -
        (job->x ? ice_pass_sum(&product, row, 0, 1, ICE_FINE) : ice_no_motion());
    ice_motion_store(job->change, row, 2, ice_no_motion());
  }
  const float *changes = job->change + 2 * (int64_t)patch.first;
  for (int step = 0; step <= ICE_PATCH_STEPS; step++) {
    for (ice_local row = patch.first, v = 0; row < patch.end; row++, v++) {
      const ice_motion unbalanced =
          first_residual[v] -
          ice_patch_pull(&job->a, patch, job->a.start[row] + 1, job->a.start[row + 1], changes);
      if (step < ICE_PATCH_STEPS)
        rows[v] =
            ice_patch_step(rows[v], step, ice_block_load(job->inverse, row, 2, 2), unbalanced);
      else
        ice_motion_store(job->residual, row, 2,
                         ice_block_apply(unbalanced, ice_diagonal_load(&job->a, row, ICE_FINE),
                                         -rows[v].change, 2));
    }
    for (ice_local row = patch.first; row < patch.end; row++)
      ice_motion_store(job->change, row, 2, rows[row - patch.first].change);
  }
}

static void smooth(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job) {
  (void)op;
  const ice_patch_range range = ice_patches_in(&job->a, patches);
  for (ice_local p = range.first; p < range.end; p++) smooth_patch(job, job->a.patches[p]);
}

static void gather(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only) {
  ice_host_gather(&op->host, NULL, loop, job, only);
}

static const ice_algebra algebra = {.list_triangles = ice_host_list_triangles,
                                    .assemble = assemble,
                                    .multiply = multiply,
                                    .pass = pass,
                                    .smooth = smooth};

const ice_backend ice_backend_reference = {.name = "reference",
                                           .open = open_device,
                                           .create = create,
                                           .destroy = destroy,
                                           .gather = gather,
                                           .prepare = prepare,
                                           .sweep = sweep,
                                           .bytes_per_sweep = bytes_per_sweep,
                                           .algebra = &algebra,
                                           ICE_HOST_ENTRIES};
