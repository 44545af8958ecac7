#include "verify/measure.h"

#include "base/exact_sum.h"
#include "model/shear.h"
#include "model/stepping.h"
#include "physics/contour.h"
#include "state/transfer.h"

#include <stdlib.h>

enum { POINTS = 7 };

/* Point q of Radon's rule, which is exact to degree 5. Returns its share of the area. */
static double radon_point(int q, ice_corners *point) {
  const double root = q < 3 ? -sqrt(15) : sqrt(15), side = q < 6 ? (6 + root) / 21 : 1.0 / 3;
  for (int i = 0; i < 3; i++) point->at[i] = i == q % 3 ? 1 - 2 * side : side;
  return q < 6 ? (155 + root) / 1200 : 9.0 / 40;
}

/* The integrals of the squares of the error and of the exact value, but for a common factor. */
typedef struct {
  ice_exact_sum error, size;
} integrals;

/* A deck holds a plain number in SI. */
static double exact_at(const ice_source *source, double x, double y, double unit) {
  return ice_case_value(source, x, y) / (source->kind == ICE_SOURCE_EXPRESSION ? 1 : unit);
}

static void integrate(integrals *sums, const ice_source *source, ice_corner_vectors position,
                      double icy_share, ice_corners answer, double unit) {
  const double area = icy_share * fabs(ice_triangle_shape(position).twice_area);
  for (int q = 0; q < POINTS; q++) {
    ice_corners point;
    const double weight = area * radon_point(q, &point);
    const double exact = exact_at(source, ice_interpolate(position.x, point),
                                  ice_interpolate(position.y, point), unit);
    const double error = ice_interpolate(answer, point) / unit - exact;
    ice_exact_sum_add(&sums->error, weight * error * error);
    ice_exact_sum_add(&sums->size, weight * exact * exact);
  }
}

static double relative_error(const ice_mesh *mesh, double *const answer[], const double *level,
                             const ice_source *exact, int count, double unit) {
  ice_selection corners = ice_mesh_select_corners(mesh, 0, mesh->faces.count);
  ice_corners *x = ice_selection_read(&corners, mesh->x, sizeof(double));
  ice_corners *y = ice_selection_read(&corners, mesh->y, sizeof(double));
  ice_corners *levels = level ? ice_selection_read(&corners, level, sizeof(double)) : NULL;
  integrals sums = {0};
  for (int i = 0; i < count; i++) {
    ice_corners *values = ice_selection_read(&corners, answer[i], sizeof(double));
    for (ice_global f = 0; f < mesh->faces.count; f++) {
      const double icy_share = levels ? 1 - ice_contour_cut(levels[f]).positive_share : 1;
      integrate(&sums, &exact[i], (ice_corner_vectors){x[f], y[f]}, icy_share, values[f], unit);
    }
    free(values);
  }
  free(x);
  free(y);
  free(levels);
  ice_selection_free(&corners);
  ice_comm_sum(mesh->comm, sums.error.word, ICE_SUM_WORDS);
  ice_comm_sum(mesh->comm, sums.size.word, ICE_SUM_WORDS);
  return sqrt(ice_exact_sum_value(&sums.error) / ice_exact_sum_value(&sums.size));
}

/* The answer has `count` components, each a slab of nodes in SI. The exact ones are `deck`'s
 * expressions for the fields from `first` on. `level` is that of the front, or NULL. */
static ice_discrepancy discrepancy_of(const ice_problem *problem, const ice_deck *deck,
                                      double *const answer[], const double *level,
                                      ice_field_id first, int count) {
  const ice_mesh *mesh = &problem->mesh;
  const double unit = ice_deck_unit_factor(ice_field_table[first].quantity, problem->deck.year);
  const ice_source *exact = &deck->fields[first];
  double largest = 0;
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    if (level && level[v] >= 0) continue;
    double error = 0;
    for (int i = 0; i < count; i++)
      error = hypot(error, answer[i][v] / unit - exact_at(&exact[i], mesh->x[v], mesh->y[v], unit));
    largest = fmax(largest, error);
  }
  ice_comm_max_real(problem->comm, &largest, 1);
  return (ice_discrepancy){relative_error(mesh, answer, level, exact, count, unit),
                           .largest = largest};
}

/* `until` is counted from the start [s]. */
static ice_status run(ice_model *model, double until, ice_error *err) {
  while (!err->status && (model->stage != ICE_SOLVED || model->now.elapsed < until))
    ice_model_advance(model, until, err);
  ice_progress_end(model->problem->comm->log);
  return err->status;
}

static double *export_field(const ice_model *model, ice_field_id id) {
  const ice_sheet *sheet = &model->state.sheet;
  const bool is_velocity = id == ICE_FIELD_VX || id == ICE_FIELD_VY;
  return ice_export_new(&model->state.system,
                        is_velocity ? ice_component(sheet->velocity, id == ICE_FIELD_VY)
                                    : ice_scalars(ice_sheet_values(sheet, id)),
                        ICE_AT_NODES);
}

/* Raises `worst` to the error of the front as it is now. */
static void measure_front(const ice_case *c, ice_request request, const ice_model *model,
                          ice_front_error *worst, ice_error *err) {
  const ice_problem *problem = model->problem;
  ice_problem aged;
  if (!ice_case_open_at(c, "age", model->now.elapsed / problem->deck.year, problem->comm, request,
                        &aged, err)) {
    double *level = export_field(model, ICE_FIELD_ICE_LEVELSET);
    const ice_front_error now =
        ice_front_error_of(&problem->mesh, level, &aged.deck.fields[ICE_FIELD_ICE_LEVELSET]);
    *worst = (ice_front_error){fmax(worst->rms, now.rms), fmax(worst->largest, now.largest)};
    free(level);
  }
  ice_problem_free(&aged);
}

static ice_discrepancy measure_fields(const ice_case *c, const ice_model *model,
                                      const ice_deck *exact) {
  const ice_field_id first = c->of_thickness ? ICE_FIELD_THICKNESS : ICE_FIELD_VX;
  const int count = c->of_thickness ? 1 : 2;
  double *answer[2];
  for (int i = 0; i < count; i++) answer[i] = export_field(model, first + i);
  double *level = ice_case_has_front(c) ? export_field(model, ICE_FIELD_ICE_LEVELSET) : NULL;
  const ice_discrepancy found = discrepancy_of(model->problem, exact, answer, level, first, count);
  for (int i = 0; i < count; i++) free(answer[i]);
  free(level);
  return found;
}

static ice_discrepancy measure_aged(const ice_case *c, ice_request request, const ice_model *model,
                                    ice_error *err) {
  const ice_problem *problem = model->problem;
  ice_discrepancy found = {0};
  ice_problem aged;
  if (!ice_case_open_at(c, "age", model->now.elapsed / problem->deck.year, problem->comm, request,
                        &aged, err))
    found = measure_fields(c, model, &aged.deck);
  ice_problem_free(&aged);
  return found;
}

/* Raises `worst` to the errors of the velocities at the surface and at the base. */
static void measure_levels(const ice_case *c, ice_request request, const ice_model *model,
                           ice_discrepancy *worst, ice_error *err) {
  const ice_system *system = &model->state.system;
  ice_vec2 *at_level[2];
  ice_shear_profile(&model->state, at_level);
  for (int level = 0; level < 2; level++) {
    double *answer[2];
    for (int i = 0; i < 2; i++)
      answer[i] = ice_export_new(system, ice_component(at_level[level], i), ICE_AT_NODES);
    ice_problem exact;
    if (!ice_case_open_at(c, "level", level + 1, system->comm, request, &exact, err)) {
      const ice_discrepancy found =
          discrepancy_of(model->problem, &exact.deck, answer, NULL, ICE_FIELD_VX, 2);
      worst->relative = ice_greater(worst->relative, found.relative);
      worst->largest = ice_greater(worst->largest, found.largest);
    }
    ice_problem_free(&exact);
    for (int i = 0; i < 2; i++) free(answer[i]);
    ice_system_release(system, at_level[level]);
  }
}

ice_status ice_case_measure(const ice_case *c, ice_request request, ice_problem *problem,
                            const ice_processor *processor, ice_discrepancy *found,
                            ice_error *err) {
  const ice_deck *deck = &problem->deck;
  const double span = deck->time.evolves ? deck->time.end - deck->time.start : 0;
  for (ice_field_id id = ICE_FIELD_VX; id <= ICE_FIELD_VY && !c->of_thickness; id++)
    ice_field_free(&problem->mesh.fields[id]);
  ice_model model;
  ice_front_error front = {0, 0};
  if (!ice_model_plan(&model, problem, processor, err)) ice_model_start(&model, err);
  for (int half = 1; half <= 2 && ice_case_has_front(c); half++)
    if (!run(&model, span * half / 2, err)) measure_front(c, request, &model, &front, err);
  if (!run(&model, span, err)) {
    *found = c->ages ? measure_aged(c, request, &model, err) : measure_fields(c, &model, deck);
    if (c->exact_to) measure_levels(c, request, &model, found, err);
    found->front = front;
  }
  ice_model_free(&model);
  return err->status;
}
