#include "verify/measure.h"

#include "base/exact_sum.h"
#include "model/stepping.h"
#include "physics/triangle.h"
#include "state/transfer.h"

#include <stdlib.h>

enum { POINTS = 7 };

/* Point q of Radon's rule, which is exact to degree 5. Returns its share of the area. */
static double radon_point(int q, ice_corners *point) {
  const double root = q < 3 ? -sqrt(15) : sqrt(15), side = q < 6 ? (6 + root) / 21 : 1.0 / 3;
  for (int i = 0; i < 3; i++) point->at[i] = i == q % 3 ? 1 - 2 * side : side;
  return q < 6 ? (155 + root) / 1200 : 9.0 / 40;
}

static double exact_at(const ice_source *source, double x, double y) {
  if (source->kind != ICE_SOURCE_EXPRESSION) return source->number;
  const double variables[ICE_VARIABLES] = {[ICE_VARIABLE_X] = x, [ICE_VARIABLE_Y] = y};
  return ice_program_run(&source->program, variables);
}

/* The integrals of the squares of the error and of the exact value, but for a common factor. */
typedef struct {
  ice_exact_sum error, size;
} integrals;

static void integrate(integrals *sums, const ice_source *source, ice_corner_vectors position,
                      ice_corners answer, double unit) {
  const double area = fabs(ice_triangle_shape(position).twice_area);
  for (int q = 0; q < POINTS; q++) {
    ice_corners point;
    const double weight = area * radon_point(q, &point);
    const double exact =
        exact_at(source, ice_interpolate(position.x, point), ice_interpolate(position.y, point));
    const double error = ice_interpolate(answer, point) / unit - exact;
    ice_exact_sum_add(&sums->error, weight * error * error);
    ice_exact_sum_add(&sums->size, weight * exact * exact);
  }
}

static double relative_error(const ice_mesh *mesh, double *const answer[], const ice_source *exact,
                             int count, double unit) {
  ice_selection corners = ice_mesh_select_corners(mesh, 0, mesh->faces.count);
  ice_corners *x = ice_selection_read(&corners, mesh->x, sizeof(double));
  ice_corners *y = ice_selection_read(&corners, mesh->y, sizeof(double));
  integrals sums = {0};
  for (int i = 0; i < count; i++) {
    ice_corners *values = ice_selection_read(&corners, answer[i], sizeof(double));
    for (ice_global f = 0; f < mesh->faces.count; f++)
      integrate(&sums, &exact[i], (ice_corner_vectors){x[f], y[f]}, values[f], unit);
    free(values);
  }
  free(x);
  free(y);
  ice_selection_free(&corners);
  ice_comm_sum(mesh->comm, sums.error.word, ICE_SUM_WORDS);
  ice_comm_sum(mesh->comm, sums.size.word, ICE_SUM_WORDS);
  return sqrt(ice_exact_sum_value(&sums.error) / ice_exact_sum_value(&sums.size));
}

/* The answer has `count` components, each a slab of nodes in SI. The exact ones are the deck's
 * expressions for the fields from `first` on. */
static ice_discrepancy discrepancy_of(const ice_problem *problem, double *const answer[],
                                      ice_field_id first, int count) {
  const ice_mesh *mesh = &problem->mesh;
  const double unit = ice_deck_unit_factor(ice_field_table[first].quantity, problem->deck.year);
  const ice_source *exact = &problem->deck.fields[first];
  double largest = 0;
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    double error = 0;
    for (int i = 0; i < count; i++)
      error = hypot(error, answer[i][v] / unit - exact_at(&exact[i], mesh->x[v], mesh->y[v]));
    largest = fmax(largest, error);
  }
  ice_comm_max_real(problem->comm, &largest, 1);
  return (ice_discrepancy){relative_error(mesh, answer, exact, count, unit), largest};
}

/* To the end, if it has one. Free the model even if this fails. */
static ice_status run(ice_model *model, const ice_problem *problem, const ice_processor *processor,
                      ice_error *err) {
  const double span =
      problem->deck.time.evolves ? problem->deck.time.end - problem->deck.time.start : 0;
  if (!ice_model_plan(model, problem, processor, err)) ice_model_start(model, err);
  while (!err->status && (model->stage != ICE_SOLVED || model->now.elapsed < span))
    ice_model_advance(model, span, err);
  ice_progress_end(problem->comm->log);
  return err->status;
}

ice_status ice_case_measure(const ice_case *c, ice_problem *problem, const ice_processor *processor,
                            ice_discrepancy *found, ice_error *err) {
  const ice_field_id first = c->of_thickness ? ICE_FIELD_THICKNESS : ICE_FIELD_VX;
  const int count = c->of_thickness ? 1 : 2;
  for (int i = 0; i < count && !c->of_thickness; i++)
    ice_field_free(&problem->mesh.fields[first + i]);
  ice_model model;
  if (!run(&model, problem, processor, err)) {
    const ice_sheet *sheet = &model.state.sheet;
    double *answer[2];
    for (int i = 0; i < count; i++)
      answer[i] = ice_export_new(&model.state.system,
                                 c->of_thickness ? ice_scalars(ice_sheet_values(sheet, first))
                                                 : ice_component(sheet->velocity, i),
                                 ICE_AT_NODES);
    *found = discrepancy_of(problem, answer, first, count);
    for (int i = 0; i < count; i++) free(answer[i]);
  }
  ice_model_free(&model);
  return err->status;
}
