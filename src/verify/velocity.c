#include "verify/velocity.h"

#include "model/result.h"

#include <stdlib.h>

enum { POINTS = 7 };

/* Point q of Radon's rule, which is exact to degree 5. Returns its share of the area. */
static double radon_point(int q, ice_corners *point) {
  const double root = q < 3 ? -sqrt(15) : sqrt(15), side = q < 6 ? (6 + root) / 21 : 1.0 / 3;
  for (int i = 0; i < 3; i++) point->at[i] = i == q % 3 ? 1 - 2 * side : side;
  return q < 6 ? (155 + root) / 1200 : 9.0 / 40;
}

static double exact_at(const ice_deck *deck, ice_field_id id, ice_corner_vectors position,
                       ice_corners point) {
  const ice_source *source = &deck->fields[id];
  if (source->kind != ICE_SOURCE_EXPRESSION) return source->number;
  const double variables[ICE_VARIABLES] = {[ICE_VARIABLE_X] = ice_interpolate(position.x, point),
                                           [ICE_VARIABLE_Y] = ice_interpolate(position.y, point)};
  return ice_program_run(&source->program, variables) / deck->year;
}

/* The integrals of the squares of the error and of the exact velocity, but for a common factor. */
typedef struct {
  ice_exact_sum error, speed;
} integrals;

static void integrate(integrals *sums, const ice_deck *deck, ice_corner_vectors position,
                      ice_corner_vectors velocity) {
  const double area = fabs(ice_triangle_shape(position).twice_area);
  for (int q = 0; q < POINTS; q++) {
    ice_corners point;
    const double weight = area * radon_point(q, &point);
    for (int component = 0; component < 2; component++) {
      const double exact = exact_at(deck, ICE_VX + component, position, point);
      const double error = ice_interpolate(component ? velocity.y : velocity.x, point) - exact;
      ice_exact_sum_add(&sums->error, weight * error * error);
      ice_exact_sum_add(&sums->speed, weight * exact * exact);
    }
  }
}

static double relative_error(const ice_problem *problem, const double *vx, const double *vy) {
  const ice_mesh *mesh = &problem->mesh;
  ice_selection corners = ice_mesh_select_corners(mesh, 0, mesh->faces.count);
  ice_corners *x = ice_selection_read(&corners, mesh->x, sizeof(double));
  ice_corners *y = ice_selection_read(&corners, mesh->y, sizeof(double));
  ice_corners *u = ice_selection_read(&corners, vx, sizeof(double));
  ice_corners *v = ice_selection_read(&corners, vy, sizeof(double));
  ice_selection_free(&corners);

  integrals sums = {0};
  for (ice_global f = 0; f < mesh->faces.count; f++)
    integrate(&sums, &problem->deck, (ice_corner_vectors){x[f], y[f]},
              (ice_corner_vectors){u[f], v[f]});
  free(x);
  free(y);
  free(u);
  free(v);
  ice_comm_sum(mesh->comm, sums.error.word, ICE_SUM_WORDS);
  ice_comm_sum(mesh->comm, sums.speed.word, ICE_SUM_WORDS);
  return sqrt(ice_exact_sum_value(&sums.error) / ice_exact_sum_value(&sums.speed));
}

static ice_discrepancy compare(const ice_problem *problem, const ice_field exact[2],
                               const double *vx, const double *vy) {
  double largest = 0;
  for (ice_global v = 0; v < problem->mesh.nodes.count; v++)
    largest = fmax(largest,
                   hypot(vx[v] - ice_field_at(&exact[0], v), vy[v] - ice_field_at(&exact[1], v)));
  ice_comm_max_real(problem->comm, &largest, 1);
  return (ice_discrepancy){relative_error(problem, vx, vy), largest * problem->deck.year};
}

ice_status ice_measure_velocity(ice_problem *problem, const ice_processor *processor,
                                ice_discrepancy *found, ice_error *err) {
  ice_field *fields = problem->mesh.fields, exact[2] = {fields[ICE_VX], fields[ICE_VY]};
  fields[ICE_VX] = fields[ICE_VY] = (ice_field){0};
  ice_simulation sim;
  ice_solution solution = {0};
  if (!ice_simulation_plan(&sim, problem, processor, err) && !ice_simulation_start(&sim, err) &&
      !ice_simulation_solve(&sim, err) && !ice_result_collect(&sim, &solution, err))
    *found = compare(problem, exact, solution.vx, solution.vy);
  ice_result_free(&solution);
  ice_simulation_free(&sim);
  ice_field_free(&exact[0]);
  ice_field_free(&exact[1]);
  return err->status;
}
