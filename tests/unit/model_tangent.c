/* Newton's matrix against central differences of the forces, and the symmetry and sign that
 * conjugate gradients need of it and of the cycle. */
#include "newton_matrix.h"

static const double NUDGE = 1e-6; /* of a typical speed */
static const double EXPONENTS[] = {0.5, 1, 1.8, 3, 4, 10};

/* Of a difference from a derivative, relative to the size of its terms. */
static void assert_near(double difference, double size, double allowed, double *largest) {
  if (!(fabs(difference) <= allowed * size)) fail_msg("off by %.3g in %.3g", difference, size);
  if (size > 0) *largest = fmax(*largest, fabs(difference) / size);
}

/* One triangle, with its membrane, with the drag at one point, or with all that shear brings. */
typedef enum { MEMBRANE, DRAG, SHEAR } part;

typedef struct {
  ice_shape shape;
  part part;
  ice_laws laws;
  ice_drag drag[3];
  ice_shear shear;
} triangle;

static ice_corner_vectors force_of(const triangle *t, ice_corner_vectors u) {
  const double floor = t->laws.drag.speed_floor / RANDOM_MESH_SPACING;
  ice_resistance resistance =
      ice_membrane_resistance(t->shape, u, t->part != DRAG, t->laws.n, floor);
  if (t->part == DRAG)
    ice_add_drag(&resistance, t->laws.drag, t->drag[1], ice_quadrature_point(1), u);
  if (t->part == SHEAR)
    ice_add_whole_shear(&resistance, t->laws, t->shear, t->drag,
                        ice_strain_of(t->shape, u, t->laws.n, floor), u);
  return resistance.force;
}

/* After a step of zero, the duals have caught up with the velocity, whatever they were. */
static ice_tangent tangent_of(const triangle *t, ice_corner_vectors u) {
  const ice_iterates velocity = {u, u, false};
  const double floor = t->laws.drag.speed_floor / RANDOM_MESH_SPACING;
  ice_tensor stress = {0.3, -0.2, 0.1};
  ice_vec2 duals[3] = {{0.3, -0.2}, {0.1, 0.5}, {-0.4, 0}};
  ice_tangent tangent =
      ice_membrane_tangent(t->shape, &velocity, t->part != DRAG, t->laws.n, floor, &stress);
  if (t->part == DRAG)
    ice_add_drag_tangent(&tangent, t->laws.drag, t->drag[1], ice_quadrature_point(1), &velocity,
                         duals);
  if (t->part == SHEAR)
    ice_add_whole_shear_tangent(&tangent, t->laws, t->shear, t->drag,
                                ice_strain_of(t->shape, u, t->laws.n, floor), &velocity, stress,
                                duals);
  return tangent;
}

static ice_vec2 response_at(const ice_tangent *tangent, int i, ice_corner_vectors d) {
  const int next = (i + 1) % 3, last = (i + 2) % 3;
  const ice_coupling a = tangent->to_next[i], b = tangent->to_next[last];
  const ice_coupling drag = ice_row_sum(tangent, i);
  const ice_vec2 own = {d.x.at[i], d.y.at[i]};
  const ice_vec2 p = {d.x.at[next] - own.x, d.y.at[next] - own.y};
  const ice_vec2 q = {d.x.at[last] - own.x, d.y.at[last] - own.y};
  return (ice_vec2){
      drag.xx * own.x + drag.xy * own.y + a.xx * p.x + a.xy * p.y + b.xx * q.x + b.yx * q.y,
      drag.yx * own.x + drag.yy * own.y + a.yx * p.x + a.yy * p.y + b.xy * q.x + b.yy * q.y};
}

static double energy_of(const ice_tangent *tangent, ice_corner_vectors d) {
  double energy = 0;
  for (int i = 0; i < 3; i++) {
    const ice_vec2 force = response_at(tangent, i, d);
    energy += force.x * d.x.at[i] + force.y * d.y.at[i];
  }
  return energy;
}

static ice_exponent exponent_of(double value) {
  const ice_field field = ice_field_uniform(value);
  return (ice_exponent){ice_exponent_kind_of(&field), 1 / value};
}

/* Its membrane, its shear and its bed are about equally strong, and the bed's limit counts. */
static triangle random_triangle(part which, double n, ice_drag_form form, double m, double floor,
                                uint64_t *seed) {
  ice_corner_vectors position = random_corners(seed, RANDOM_MESH_SPACING / 4);
  position.x.at[1] += RANDOM_MESH_SPACING;
  position.y.at[2] += RANDOM_MESH_SPACING;
  triangle t = {ice_triangle_shape(position), which,
                .laws = {exponent_of(n), {form, exponent_of(m), floor}, which == SHEAR}};
  t.shear = ice_shear_of(t.laws.n, t.shape, 1.0 / 3, RANDOM_MESH_SPACING, 1);
  const double force = RANDOM_MESH_SPACING * pow(RANDOM_MESH_SPACING * RANDOM_SPEED, 1 / n) / 3;
  for (int q = 0; q < 3; q++) {
    const double size = force * random_between(seed, 0.3, 3);
    t.drag[q] = form == ICE_DRAG_SATURATING
                    ? (ice_drag){size, RANDOM_SPEED}
                    : (ice_drag){size * pow(RANDOM_SPEED / 3, -1 / m), size};
  }
  return t;
}

/* Every other trial has a floor as large as its rates, so that the floor counts too. */
static void check_triangles(part which, double n, ice_drag_form form, double m, double *largest) {
  uint64_t seed = 1;
  for (int attempt = 0; attempt < 40; attempt++) {
    const triangle t =
        random_triangle(which, n, form, m, RANDOM_SPEED * (attempt % 2 ? 0.3 : 1e-6), &seed);
    const ice_corner_vectors u = random_corners(&seed, RANDOM_SPEED);
    const ice_corner_vectors d = random_corners(&seed, NUDGE * RANDOM_SPEED);
    ice_corner_vectors more = u, less = u;
    for (int i = 0; i < 3; i++) {
      more.x.at[i] += d.x.at[i], more.y.at[i] += d.y.at[i];
      less.x.at[i] -= d.x.at[i], less.y.at[i] -= d.y.at[i];
    }
    const ice_corner_vectors high = force_of(&t, more), low = force_of(&t, less);
    const ice_tangent tangent = tangent_of(&t, u);
    double size = 0;
    for (int i = 0; i < 3; i++) size += NUDGE * hypot(high.x.at[i], high.y.at[i]);
    for (int i = 0; i < 3; i++) {
      const ice_vec2 found = response_at(&tangent, i, d);
      assert_near(hypot(found.x - (high.x.at[i] - low.x.at[i]) / 2,
                        found.y - (high.y.at[i] - low.y.at[i]) / 2),
                  size, 1e-8, largest);
    }
  }
}

TEST(glens_law_with_every_exponent) {
  double largest = 0;
  for (int i = 0; i < ICE_COUNT(EXPONENTS); i++)
    check_triangles(MEMBRANE, EXPONENTS[i], ICE_DRAG_POWER, 1, &largest);
  print_message("largest relative difference: %.1e\n", largest);
}

TEST(every_form_of_drag_with_every_exponent) {
  double largest = 0;
  for (ice_drag_form form = 0; form <= ICE_DRAG_SATURATING; form++)
    for (int i = 0; i < ICE_COUNT(EXPONENTS); i++)
      check_triangles(DRAG, 3, form, EXPONENTS[i], &largest);
  print_message("largest relative difference: %.1e\n", largest);
}

TEST(shear_with_every_form_and_exponent) {
  double largest = 0;
  for (ice_drag_form form = 0; form <= ICE_DRAG_SATURATING; form++)
    for (int n = 1; n < ICE_COUNT(EXPONENTS); n++)
      for (int m = 0; m < ICE_COUNT(EXPONENTS); m++)
        check_triangles(SHEAR, EXPONENTS[n], form, EXPONENTS[m], &largest);
  print_message("largest relative difference: %.1e\n", largest);
}

/* Far from the answer the duals point anywhere. `pt` needs the bounds to hold for any motion. */
TEST(shear_is_positive_after_any_step_and_within_its_bounds) {
  uint64_t seed = 1;
  for (int attempt = 0; attempt < 30000; attempt++) {
    const triangle t = random_triangle(SHEAR, EXPONENTS[1 + attempt % 5], attempt / 30 % 3,
                                       EXPONENTS[attempt / 5 % 6], 1e-6 * RANDOM_SPEED, &seed);
    const ice_iterates velocity = {random_corners(&seed, RANDOM_SPEED),
                                   random_corners(&seed, RANDOM_SPEED), attempt % 7 == 0};
    const ice_strain strain = ice_strain_of(t.shape, velocity.now, t.laws.n, 1e-15);
    ice_tensor stress = {0, 0, 0};
    ice_tangent tangent = ice_membrane_tangent(t.shape, &velocity, 1, t.laws.n, 1e-15, &stress);
    ice_add_whole_shear_tangent(&tangent, t.laws, t.shear, t.drag, strain, &velocity, stress,
                                (ice_vec2[3]){0});
    ice_resistance bounds = ice_membrane_resistance(t.shape, velocity.now, 1, t.laws.n, 1e-15);
    ice_add_whole_shear(&bounds, t.laws, t.shear, t.drag, strain, velocity.now);
    const ice_tangent exact = tangent_of(&t, velocity.now);
    for (int motion = 0; motion < 10; motion++) {
      const ice_corner_vectors d = motion ? random_corners(&seed, 1) : velocity.now;
      double most = 0;
      for (int i = 0; i < 3; i++)
        most +=
            bounds.bound_x[i] * d.x.at[i] * d.x.at[i] + bounds.bound_y[i] * d.y.at[i] * d.y.at[i];
      assert_true(energy_of(&tangent, d) > -1e-12 * most);
      assert_true(energy_of(&exact, d) < most);
    }
  }
}

/* A random problem on the reference back end, whose arrays the host can read. */
typedef struct {
  ice_problem problem;
  trial trial;
  newton_matrix matrix;
} linearisation;

static ice_model *linearise(linearisation *l, random_recipe recipe) {
  random_problem(&l->problem, recipe);
  ice_error err = {0};
  if (trial_start(&l->trial, &l->problem, ICE_BACKEND_REFERENCE, 0, &err))
    fail_msg("%s", err.message);
  newton_matrix_create(&l->matrix, &l->trial.model);
  return &l->trial.model;
}

static void linearisation_free(linearisation *l) {
  newton_matrix_free(&l->matrix);
  ice_model_free(&l->trial.model);
  ice_problem_free(&l->problem);
}

static ice_vec2 *velocity_along(const ice_model *model, const ice_vec2f *motion, double length) {
  ice_vec2 *velocity =
      ice_duplicate(model->flow.solve.velocity, model->state.domain.n_nodes, sizeof *velocity);
  for (ice_local v = 0; v < model->state.domain.n_nodes; v++) {
    velocity[v].x += length * motion[v].x;
    velocity[v].y += length * motion[v].y;
  }
  return velocity;
}

static ice_vec2 *residual_along(ice_model *model, const ice_vec2f *motion, double length) {
  ice_vec2 *velocity = velocity_along(model, motion, length);
  ice_vec2 *residual = ice_alloc(model->state.domain.n_nodes, sizeof *residual);
  ice_system_residual(&model->state.system, velocity, residual, &(ice_error){0});
  free(velocity);
  return residual;
}

/* The matrix is in single precision. */
static void check_matrix(random_recipe recipe, double *largest) {
  linearisation l;
  ice_model *model = linearise(&l, recipe);
  newton_matrix_assemble(&l.matrix, model->flow.solve.velocity);
  ice_vec2f *motion = random_motion(&model->state, recipe.seed);
  ice_vec2f *found = newton_matrix_apply(&l.matrix, PRODUCT, motion);
  const double h = NUDGE * RANDOM_SPEED, unit = 2 * h * ICE_COUPLING_UNIT;
  ice_vec2 *high = residual_along(model, motion, -h), *low = residual_along(model, motion, h);
  for (ice_local v = 0; v < model->state.domain.n_nodes; v++)
    assert_near(hypot(found[v].x - (high[v].x - low[v].x) / unit,
                      found[v].y - (high[v].y - low[v].y) / unit),
                row_size(&l.matrix.hierarchy.finest.a.rows, v), 1e-6, largest);
  free(high);
  free(low);
  free(found);
  free(motion);
  linearisation_free(&l);
}

TEST(the_matrix_of_every_law_and_grounding_scheme) {
  const double exponents[][2] = {{3, 1}, {3, 3}, {1, 5}, {4, 0.5}, {PER_FACE, PER_FACE}};
  uint64_t seed = 0;
  double largest = 0;
  for (ice_friction_law law = 0; law < count_friction_laws(); law++)
    for (ice_grounding_scheme scheme = 0; scheme <= ICE_TOUCHING_CORNERS; scheme++)
      for (int i = 0; i < 2 * ICE_COUNT(exponents); i++, seed++)
        check_matrix((random_recipe){seed, .n = exponents[i / 2][0], .m = exponents[i / 2][1],
                                     .law = law, .grounding = scheme, .shears = i % 2,
                                     .mask = seed % 3},
                     &largest);
  print_message("largest relative difference: %.1e\n", largest);
}

static double dot(const ice_vec2f *a, const ice_vec2f *b, ice_local count) {
  double sum = 0;
  for (ice_local v = 0; v < count; v++) sum += ice_float_dot(a[v], b[v]);
  return sum;
}

/* Asserts that it is positive, and returns how far it is from symmetric. */
static double asymmetry(linearisation *l, matrix_action action) {
  const ice_model *model = &l->trial.model;
  const ice_local count = model->state.domain.n_nodes;
  ice_vec2f *x[2], *image[2];
  for (int i = 0; i < 2; i++) {
    x[i] = random_motion(&model->state, i);
    image[i] = newton_matrix_apply(&l->matrix, action, x[i]);
    assert_true(dot(x[i], image[i], count) > 0);
  }
  const double off =
      (dot(x[0], image[1], count) - dot(x[1], image[0], count)) / dot(x[0], image[0], count);
  for (int i = 0; i < 2; i++) free(x[i]), free(image[i]);
  return fabs(off);
}

/* Long steps from unrelated velocities throw the duals as far as they can go. */
TEST(matrix_and_cycle_are_symmetric_and_positive_after_any_step) {
  int magnified = 0;
  for (ice_friction_law law = 0; law < count_friction_laws(); law++) {
    linearisation l;
    const ice_model *model =
        linearise(&l, (random_recipe){law, 40, 28, .law = law, .slippery = true});
    for (int step = 0; step < 2; step++) {
      ice_vec2f *motion = random_motion(&model->state, 10 + step);
      ice_vec2 *before = velocity_along(model, motion, RANDOM_SPEED);
      newton_matrix_assemble(&l.matrix, before);
      free(before);
      free(motion);
    }
    assert_true(newton_matrix_coarsen(&l.matrix) >= 3);
    assert_true(asymmetry(&l, PRODUCT) < 1e-7);
    /* A coarse block that is nearly singular magnifies rounding, in a random problem or two. */
    const double off = asymmetry(&l, CYCLE);
    assert_true(off < 1e-3);
    magnified += off > 1e-7;
    linearisation_free(&l);
  }
  assert_in_range(magnified, 0, 2);
}

/* CG takes its products from there. Rounding the cycle's answer, as this does, blurs the check. */
TEST(a_cycle_leaves_the_residual_of_its_answer) {
  linearisation l;
  const ice_model *model = linearise(&l, (random_recipe){3, 40, 28, .m = 1, .slippery = true});
  newton_matrix_assemble(&l.matrix, model->flow.solve.velocity);
  assert_true(newton_matrix_coarsen(&l.matrix) >= 3);
  const ice_local count = model->state.domain.n_nodes;
  ice_vec2f *x = random_motion(&model->state, 0), *b = newton_matrix_apply(&l.matrix, PRODUCT, x);
  ice_vec2f *z = newton_matrix_apply(&l.matrix, CYCLE, b);
  ice_vec2f *az = newton_matrix_apply(&l.matrix, PRODUCT, z);
  ice_vec2f *left = newton_matrix_apply(&l.matrix, CYCLE_RESIDUAL, b);
  const double size = dot(b, b, count), left_size = dot(left, left, count);
  assert_true(left_size > 1e-6 * size && left_size < 0.1 * size);
  for (ice_local v = 0; v < count; v++)
    left[v] = (ice_vec2f){b[v].x - az[v].x - left[v].x, b[v].y - az[v].y - left[v].y};
  assert_true(dot(left, left, count) < 1e-11 * size);
  free(x), free(b), free(z), free(az), free(left);
  linearisation_free(&l);
}

/* So a restart, which knows nothing of damping, goes on with the same bits. */
TEST(damping_lasts_until_the_next_coarsening) {
  linearisation l;
  const ice_model *model = linearise(&l, (random_recipe){3, 40, 28, .m = 1, .slippery = true});
  newton_matrix_assemble(&l.matrix, model->flow.solve.velocity);
  assert_true(newton_matrix_coarsen(&l.matrix) >= 3);
  const size_t bytes = model->state.domain.n_nodes * sizeof(ice_vec2f);
  ice_vec2f *b = random_motion(&model->state, 0), *first = newton_matrix_apply(&l.matrix, CYCLE, b);
  ice_hierarchy_damp(&l.matrix.hierarchy);
  ice_vec2f *damped = newton_matrix_apply(&l.matrix, CYCLE, b);
  assert_memory_not_equal(damped, first, bytes);
  assert_int_equal(ice_hierarchy_coarsen(&l.matrix.hierarchy, false, &(ice_error){0}), ICE_OK);
  ice_vec2f *again = newton_matrix_apply(&l.matrix, CYCLE, b);
  assert_memory_equal(again, first, bytes);
  free(b), free(first), free(damped), free(again);
  linearisation_free(&l);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(damping_lasts_until_the_next_coarsening),
      cmocka_unit_test(a_cycle_leaves_the_residual_of_its_answer),
      cmocka_unit_test(glens_law_with_every_exponent),
      cmocka_unit_test(every_form_of_drag_with_every_exponent),
      cmocka_unit_test(shear_with_every_form_and_exponent),
      cmocka_unit_test(shear_is_positive_after_any_step_and_within_its_bounds),
      cmocka_unit_test(the_matrix_of_every_law_and_grounding_scheme),
      cmocka_unit_test(matrix_and_cycle_are_symmetric_and_positive_after_any_step),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
