#include "output/result.h"

#include "base/memory.h"

void ice_result_fetch(const ice_stress_balance *sim, const ice_vec2 *vectors,
                      const ice_vec2f *short_vectors, double **x, double **y) {
  const ice_local count = sim->domain.n_owned;
  const size_t size = short_vectors ? sizeof *short_vectors : sizeof *vectors;
  void *copy = ice_system_download(
      &sim->system, short_vectors ? (const void *)short_vectors : vectors, count, size);
  const ice_vec2 *wide = copy;
  const ice_vec2f *narrow = copy;
  double *xs = ice_alloc(count, sizeof *xs), *ys = ice_alloc(count, sizeof *ys);
#pragma omp parallel for
  for (ice_local v = 0; v < count; v++) {
    xs[v] = short_vectors ? narrow[v].x : wide[v].x;
    ys[v] = short_vectors ? narrow[v].y : wide[v].y;
  }
  free(copy);
  *x = ice_domain_write(&sim->domain, ICE_AT_NODES, xs, sizeof *xs);
  *y = ice_domain_write(&sim->domain, ICE_AT_NODES, ys, sizeof *ys);
}

double *ice_result_fetch_scalars(const ice_stress_balance *sim, const double *array,
                                 ice_location location) {
  double *values = ice_system_download(&sim->system, array,
                                       ice_domain_count(&sim->domain, location), sizeof *array);
  return ice_domain_write(&sim->domain, location, values, sizeof *values);
}

static double *report(const ice_stress_balance *sim, ice_face_quantity quantity) {
  double *reported = ice_system_array(&sim->system, sim->domain.n_faces, sizeof *reported);
  sim->system.backend->report(sim->system.op, quantity, sim->solve.velocity, reported);
  double *values = ice_result_fetch_scalars(sim, reported, ICE_AT_FACES);
  ice_system_release(&sim->system, reported);
  return values;
}

/* Tiles are numbered along the curve, and so alike on any number of ranks. */
static void collect_owners(const ice_stress_balance *sim, ice_solution *solution) {
  const ice_domain *domain = &sim->domain;
  int32_t *rank = ice_alloc(domain->n_owned, sizeof *rank);
  for (ice_local v = 0; v < domain->n_owned; v++) rank[v] = sim->problem->comm->rank;
  solution->rank = ice_domain_write(domain, ICE_AT_NODES, rank, sizeof *rank);
  if (!sim->plan.size) return; /* the back end has no tiles */

  int32_t *tile = ice_alloc(domain->n_owned, sizeof *tile);
  for (ice_local v = 0; v < domain->n_owned; v++)
    tile[v] = (int32_t)((domain->first + v) / sim->plan.size);
  solution->tile = ice_domain_write(domain, ICE_AT_NODES, tile, sizeof *tile);
}

ice_status ice_result_collect(const ice_stress_balance *sim, ice_solution *solution,
                              ice_error *err) {
  const ice_solve *solve = &sim->solve;
  *solution = (ice_solution){.record = {.backend = sim->system.backend->name,
                                        .method = sim->solver->name,
                                        .converged = ice_stress_balance_has_converged(sim),
                                        .relative_residual = solve->residual,
                                        .iterations = solve->iterations,
                                        .linear_iterations = solve->linear_iterations,
                                        .solve_seconds = sim->solve_seconds,
                                        .setup_seconds = sim->setup_seconds,
                                        .history = sim->history}};
  const ice_global n_faces = sim->problem->mesh.faces.count;
  double *is_ice = report(sim, ICE_FACE_IS_ICE);
  solution->is_ice = ice_alloc(n_faces, sizeof *solution->is_ice);
#pragma omp parallel for
  for (ice_global f = 0; f < n_faces; f++) solution->is_ice[f] = is_ice[f] != 0;
  free(is_ice);
  ice_result_fetch(sim, solve->velocity, NULL, &solution->vx, &solution->vy);
  solution->viscosity = report(sim, ICE_FACE_VISCOSITY);
  solution->area = report(sim, ICE_FACE_AREA);
  if (sim->problem->deck.output.decomposition == ICE_SWITCH_ON) collect_owners(sim, solution);
  return ice_system_finish(&sim->system, NULL, err);
}

void ice_result_free(ice_solution *solution) {
  free(solution->vx);
  free(solution->vy);
  free(solution->viscosity);
  free(solution->area);
  free(solution->is_ice);
  free(solution->tile);
  free(solution->rank);
  *solution = (ice_solution){0};
}

ice_output ice_result_output(const ice_deck *deck, const ice_mesh *mesh,
                             const ice_solution *solution) {
  return (ice_output){.mesh = mesh,
                      .title = deck->title,
                      .deck = ice_deck_text(deck),
                      .forced_by = deck->forced_by,
                      .year = deck->year,
                      .ice_weight = deck->physics.ice_density * deck->physics.gravity,
                      .solution = solution};
}

ice_status ice_result_write(const ice_deck *deck, const ice_mesh *mesh,
                            const ice_solution *solution, const ice_restart *restart,
                            const char *path, ice_error *err) {
  ice_output output = ice_result_output(deck, mesh, solution);
  output.restart = restart;
  ice_output_write(&output, path, err);
  free((char *)output.deck);
  return err->status;
}
