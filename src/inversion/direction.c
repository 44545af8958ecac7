/* A few conjugate directions on A d = -gradient; inversion/linearisation.h says what A is. The
 * first is the last step, which brings along much of what the earlier searches have found. */
#include "inversion/direction.h"

#include "inversion/adjoint.h"

enum { DIRECTIONS = 10 };

/* The solves inside A only shape the step, while the gradient's decides where the steps end. Rough
 * ones mostly stop by their gain in energy: unlike the residual, that asks no more of a finer mesh.
 * The second of each pair is for a fit that has become careful. */
static const ice_cg_limits INNER_SOLVE[] = {
    {.reduction = 0.03, .least_gain = 0.01, .iterations = 15},
    {.reduction = 1e-3, .iterations = 30}};
static const ice_cg_limits GRADIENT_SOLVE[] = {
    {.reduction = 0.01, .least_gain = 0.003, .iterations = 30},
    {.reduction = 1e-4, .iterations = 40}};

typedef struct {
  ice_inversion *inversion;
  ice_system *system;
  ice_matrix g, g_transposed; /* which borrow the prior's pattern */
  ice_response response;
} linear_model;

double ice_controls_dot(const ice_system *system, const ice_vec2f *a, const ice_vec2f *b,
                        ice_error *err) {
  ICE_EACH(system, dot_controls, (&(ice_combination){.a = a, .b = b}), system->domain->n_owned);
  return ice_system_sum(system, err);
}

void ice_controls_combine(const ice_system *system, ice_vec2f *out, double of_a, const ice_vec2f *a,
                          double of_b, const ice_vec2f *b) {
  const ice_combination job = {a, b, (float)of_a, (float)of_b, out};
  ICE_EACH(system, combine_controls, &job, system->domain->n_owned);
}

/* Free the model even if this fails. */
static ice_status linearise(linear_model *model, ice_inversion *inversion, ice_error *err) {
  ice_system *system = ice_inversion_system(inversion);
  ice_prior *prior = &inversion->prior;
  const ice_matrix *pattern = &prior->levels.finest.a;
  *model = (linear_model){inversion, system, *pattern, .g_transposed = *pattern};
  ice_matrix_allocate(&model->g, system);
  ice_matrix_allocate(&model->g_transposed, system);
  const ice_linearisation job = {*ice_inversion_job(inversion),
                                 pattern->rows,
                                 model->g.rows.value,
                                 model->g_transposed.rows.value,
                                 ice_system_allocate(system, sizeof(float)),
                                 prior->levels.row_sums};
  ICE_EACH(system, linearise_row, &job, system->domain->n_owned);
  model->response =
      (ice_response){job.fit, job.weight, .force = ice_system_allocate(system, sizeof(ice_vec2)),
                     .narrow = ice_system_allocate(system, sizeof(ice_vec2f))};
  if (ice_prior_coarsen(prior, err)) return err->status;
  return ice_adjoint_linearise(&inversion->tangent, inversion->flow->state, err);
}

static void free_model(linear_model *model) {
  const void *arrays[] = {model->g.rows.value, model->g_transposed.rows.value,
                          model->response.weight, model->response.force, model->response.narrow};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(model->system, arrays[i]);
}

/* With K, for the force that a loop has just set. */
static void solve(linear_model *model, const ice_cg_limits limits[2], ice_error *err) {
  ice_inversion *inversion = model->inversion;
  ice_solve *forward = &inversion->flow->solve;
  const double norm = sqrt(ice_system_sum(model->system, err));
  const ice_cg_result done =
      ice_cg_solve(&inversion->tangent, model->response.force, norm,
                   limits[inversion->is_careful != 0], forward->interrupt, err);
  model->response.correction = done.correction;
  model->response.scale = norm / ICE_COUPLING_UNIT;
  forward->linear_iterations += done.iterations;
  inversion->record->linear_solves++;
}

/* Adds G^T times the answer of the last solve. */
static void add_pullback(linear_model *model, ice_vec2f *sum) {
  const ice_response *response = &model->response;
  ICE_EACH(model->system, narrow_correction, response, model->system->domain->n_owned);
  ice_matrix_pass(
      &model->g_transposed, model->system, (float *)response->narrow,
      (ice_pass){.base = (float *)sum, .gain = (float)-response->scale, .out = (float *)sum});
}

static void find_descent(linear_model *model, ice_vec2f *descent, ice_error *err) {
  ice_prior_apply(&model->inversion->prior, model->inversion->fit.controls, -1, descent);
  ICE_EACH(model->system, pull_of_misfit, &model->response, model->system->domain->n_owned);
  solve(model, GRADIENT_SOLVE, err);
  add_pullback(model, descent);
}

/* A direction v, with A v and v . A v. */
typedef struct {
  ice_vec2f *v, *image;
  double curvature;
} probe;

static void apply_a(linear_model *model, probe *p, ice_error *err) {
  ice_system *system = model->system;
  const ice_local count = system->domain->n_owned;
  ice_prior_apply(&model->inversion->prior, p->v, 1, p->image);
  ice_matrix_pass(&model->g, system, (float *)p->v,
                  (ice_pass){.gain = -1, .out = (float *)model->response.narrow});
  ICE_EACH(system, pull_of_controls, &model->response, count);
  solve(model, INNER_SOLVE, err);
  ICE_EACH(system, pull_of_response, &model->response, count);
  solve(model, INNER_SOLVE, err);
  add_pullback(model, p->image);
  p->curvature = ice_controls_dot(system, p->v, p->image, err);
}

/* One cycle. Like CG, it damps one that turns out indefinite. */
static void precondition(linear_model *model, const ice_vec2f *residual, ice_vec2f *out,
                         ice_error *err) {
  const ice_system *system = model->system;
  ice_hierarchy *levels = &model->inversion->prior.levels;
  const size_t bytes = system->domain->n_owned * sizeof *out;
  for (bool is_damped = false;; is_damped = true) {
    ice_cycle_open(levels);
    ice_system_copy(system, levels->finest.b, residual, bytes);
    ice_cycle(levels);
    ice_controls_combine(system, out, 1, levels->cg.x, 1, levels->cg.change);
    if (is_damped || !(ice_controls_dot(system, residual, out, err) < 0)) return;
    ice_hierarchy_damp(levels);
  }
}

static void make_conjugate(const ice_system *system, ice_vec2f *v, const probe *to,
                           ice_error *err) {
  const double overlap = ice_controls_dot(system, v, to->image, err);
  ice_controls_combine(system, v, 1, v, -overlap / to->curvature, to->v);
}

/* `probes` has room for the first, and for the last two. */
static double search(linear_model *model, probe probes[3], double possible, ice_vec2f *residual,
                     ice_vec2f *direction, ice_error *err) {
  const ice_system *system = model->system;
  const ice_inversion *inversion = model->inversion;
  find_descent(model, residual, err);
  const double to_cost = pow(inversion->fit.smoothing, 2) / inversion->observed_area;
  double promised = 0;
  for (int k = 0; k < DIRECTIONS && promised <= possible && !err->status; k++) {
    probe *next = &probes[k ? 1 + k % 2 : 0];
    if (k == 0 && inversion->record->steps > 0)
      ice_system_copy(system, next->v, inversion->last_step,
                      system->domain->n_owned * sizeof *next->v);
    else
      precondition(model, residual, next->v, err);
    if (k > 0) make_conjugate(system, next->v, &probes[0], err);
    if (k > 1) make_conjugate(system, next->v, &probes[1 + (k - 1) % 2], err);
    apply_a(model, next, err);
    if (!(next->curvature >= 0)) return k && inversion->is_careful ? promised : INFINITY;
    if (next->curvature == 0 || ice_interrupt_is_due(inversion->flow->solve.interrupt)) break;
    const double length = ice_controls_dot(system, residual, next->v, err) / next->curvature;
    ice_controls_combine(system, direction, 1, direction, length, next->v);
    ice_controls_combine(system, residual, 1, residual, -length, next->image);
    promised += to_cost * length * length * next->curvature / 2;
  }
  return promised;
}

double ice_direction_find(ice_inversion *inversion, double possible, ice_vec2f *direction,
                          ice_error *err) {
  const ice_system *system = ice_inversion_system(inversion);
  linear_model model;
  probe probes[3];
  for (int i = 0; i < ICE_COUNT(probes); i++)
    probes[i] = (probe){ice_system_allocate(system, sizeof(ice_vec2f)),
                        .image = ice_system_allocate(system, sizeof(ice_vec2f))};
  ice_vec2f *residual = ice_system_allocate(system, sizeof *residual);
  const double promised = linearise(&model, inversion, err)
                              ? 0
                              : search(&model, probes, possible, residual, direction, err);
  free_model(&model);
  ice_system_release(system, residual);
  for (int i = 0; i < ICE_COUNT(probes); i++) {
    ice_system_release(system, probes[i].v);
    ice_system_release(system, probes[i].image);
  }
  return promised;
}
