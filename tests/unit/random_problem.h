/* Problems with random fields and a random first guess, in which every term of the equations
 * counts: load, membrane stress and drag are of like size, and each law meets both its regimes. */
#ifndef ICE_TESTS_RANDOM_PROBLEM_H
#define ICE_TESTS_RANDOM_PROBLEM_H

#include "random_mesh.h"

#include "deck/keys.h"
#include "model/model.h"
#include "physics/friction.h"
#include "setup/geometry.h"

enum { PER_FACE = -1 };

/* What is left zero gives the product's defaults, on a mesh of 12 by 10 cells full of ice. */
typedef struct {
  uint64_t seed;
  int columns, rows;
  int spokes;  /* if not 0, the mesh is a wheel with `rows` rings */
  double n, m; /* the exponents, or PER_FACE */
  double r;    /* the exponent of the effective pressure, or PER_FACE */
  ice_friction_law law;
  ice_grounding_scheme grounding;
  ice_interpolation interpolation;
  ice_water_pressure water_pressure;
  bool given_pressure;
  bool slippery; /* with so little drag that distant vertices pull on each other */
  bool shears;   /* about as fast as it slides, and in places on a frozen bed */
  enum { ALL_ICE, MASK_BY_LEVELSET, MASK_BY_THICKNESS } mask;
} random_recipe;

/* As many as a deck can name, so that a new law is tested without being listed here. */
static inline ice_friction_law count_friction_laws(void) {
  const ice_key *key = ice_key_named("friction.law");
  int count = 0;
  while (key->choices[count]) count++;
  return count;
}

static const double RANDOM_SPEED = 1e-5;   /* typical values: [m s^-1] */
static const double RANDOM_STRESS = 1e5;   /* [Pa] */
static const double RANDOM_PRESSURE = 2e6; /* [Pa] */

static inline double *random_field(ice_mesh *mesh, ice_field_id id, ice_location location,
                                   double low, double high, uint64_t *seed) {
  double *values = ice_mesh_new_field(mesh, id, location);
  for (ice_global i = 0; i < ice_mesh_slab(mesh, location).count; i++)
    values[i] = random_between(seed, low, high);
  return values;
}

/* Within a factor of two of `typical`, and at nodes or at faces as chance has it. */
static inline void random_coefficient(ice_mesh *mesh, ice_field_id id, double typical,
                                      uint64_t *seed) {
  const ice_location location = random_below(seed, 4) ? ICE_AT_NODES : ICE_AT_FACES;
  random_field(mesh, id, location, typical / 2, typical * 2, seed);
}

/* Returns its typical value. */
static inline double random_exponent(ice_mesh *mesh, ice_field_id id, double wanted, double usual,
                                     uint64_t *seed) {
  const double typical = wanted > 0 ? wanted : usual;
  mesh->fields[id] = ice_field_uniform(typical);
  if (wanted == PER_FACE) random_field(mesh, id, ICE_AT_FACES, 0.9 * usual, 1.1 * usual, seed);
  return typical;
}

/* The first rows are bare, so that whole tiles have no ice, and there are holes in the rest. Some
 * level sets are exactly zero, where the schemes differ. */
static inline void random_geometry(ice_mesh *mesh, random_recipe recipe, uint64_t *seed) {
  double *thickness = random_field(mesh, ICE_FIELD_THICKNESS, ICE_AT_NODES, 300, 600, seed);
  double *ocean = random_field(mesh, ICE_FIELD_OCEAN_LEVELSET, ICE_AT_NODES, -1, 2, seed);
  double *ice = recipe.mask == MASK_BY_LEVELSET
                    ? random_field(mesh, ICE_FIELD_ICE_LEVELSET, ICE_AT_NODES, -2, -1, seed)
                    : NULL;
  random_field(mesh, ICE_FIELD_BASE, ICE_AT_NODES, -500, 100, seed);
  random_field(mesh, ICE_FIELD_SEA_LEVEL, ICE_AT_NODES, -5, 5, seed);
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    if (random_below(seed, 8) == 0) ocean[v] = 0;
    if (5 * v > 4 * mesh->nodes.count) ocean[v] = -1; /* a shelf, for tiles without drag */
    const bool bare = v < mesh->nodes.count / 3 || random_below(seed, 3) == 0;
    if (bare && ice) ice[v] = random_below(seed, 2);
    if (bare && recipe.mask == MASK_BY_THICKNESS) thickness[v] = 0;
  }
}

/* A size at which a field of a friction law matters, by its unit, if drag is to be `drag` [Pa]. */
static inline double typical_friction(ice_friction_law law, ice_field_id id, double drag, double m,
                                      double r) {
  const ice_friction_unit unit = ice_friction_table[law].unit[id];
  switch (ice_field_table[id].quantity) {
  case ICE_UNIT_PURE_NUMBER: return drag / RANDOM_PRESSURE;
  case ICE_UNIT_SPEED: return RANDOM_SPEED;
  case ICE_UNIT_PRESSURE: return drag;
  default:
    return pow(unit.pressure > 0 ? drag : RANDOM_PRESSURE, unit.pressure) *
           pow(RANDOM_SPEED, unit.speed / m) / pow(RANDOM_PRESSURE, unit.less_r ? r : 0);
  }
}

static inline void random_laws(ice_mesh *mesh, random_recipe recipe, uint64_t *seed) {
  const double n = random_exponent(mesh, ICE_FIELD_GLEN_EXPONENT, recipe.n, 3, seed);
  const double m = random_exponent(mesh, ICE_FIELD_FRICTION_EXPONENT, recipe.m, 3, seed);
  const double r = random_exponent(mesh, ICE_FIELD_PRESSURE_EXPONENT, recipe.r, 1, seed);
  const double rate = RANDOM_SPEED / RANDOM_MESH_SPACING;
  const double drag = (recipe.slippery ? 0.005 : 5) * RANDOM_STRESS;
  random_coefficient(mesh, ICE_FIELD_GLEN_HARDNESS, 5 * RANDOM_STRESS / pow(rate, 1 / n), seed);
  /* A field that is added for a new law must leave the random numbers of the others as they are. */
  for (ice_field_id id = ICE_FIELD_FRICTION_COEFFICIENT; id < ICE_FIELDS; id++)
    if (!mesh->fields[id].location &&
        (id < ICE_FIELD_EFFECTIVE_PRESSURE || ice_friction_needs(recipe.law, id)))
      random_coefficient(mesh, id, typical_friction(recipe.law, id, drag, m, r), seed);
  if (recipe.shears) {
    random_coefficient(mesh, ICE_FIELD_SHEAR_ENHANCEMENT, 5, seed);
    random_field(mesh, ICE_FIELD_FROZEN, ICE_AT_NODES, -1, 1, seed);
  }
  if (recipe.given_pressure)
    random_field(mesh, ICE_FIELD_EFFECTIVE_PRESSURE, ICE_AT_NODES, -RANDOM_PRESSURE,
                 3 * RANDOM_PRESSURE, seed);
}

static inline void random_velocities(ice_mesh *mesh, uint64_t *seed) {
  for (int component = 0; component < 2; component++) {
    random_field(mesh, ICE_FIELD_VX + component, ICE_AT_NODES, -RANDOM_SPEED, RANDOM_SPEED, seed);
    double *fixed = random_field(mesh, ICE_FIELD_FIXED_VX + component, ICE_AT_NODES, -RANDOM_SPEED,
                                 RANDOM_SPEED, seed);
    for (ice_global v = 0; v < mesh->nodes.count; v++)
      if (v == 0 || random_below(seed, 16)) fixed[v] = NAN;
  }
}

/* The walls are oblique, and some vertices have one or both components fixed. */
static inline void random_problem(ice_problem *problem, random_recipe recipe) {
  const char *deck = "mesh.rectangle: {x: [0, 1], y: [0, 1], spacing: 1}\n"
                     "solver.method: pt\n"
                     "boundaries:\n"
                     "  west: {type: velocity, vx: 100, vy: -50}\n"
                     "  south: {type: free_slip}\n"
                     "  north: {type: free_slip}\n"
                     "  east: {type: front}\n";
  ice_error err = {0};
  if (ice_problem_open(problem, &ice_comm_alone, (ice_request){"random", .text = deck}, &err))
    fail_msg("%s", err.message);
  ice_physics *physics = &problem->deck.physics;
  physics->flow_model = recipe.shears ? ICE_VERTICAL_SHEAR : ICE_SHALLOW_SHELF;
  physics->friction_law = recipe.law;
  physics->grounding = recipe.grounding;
  physics->interpolation = recipe.interpolation;
  physics->water_pressure = recipe.water_pressure;

  uint64_t seed = recipe.seed;
  const int columns = recipe.columns ? recipe.columns : 12, rows = recipe.rows ? recipe.rows : 10;
  problem->mesh = recipe.spokes ? random_wheel(recipe.spokes, rows, seed)
                                : random_rectangle(columns, rows, seed);
  random_geometry(&problem->mesh, recipe, &seed);
  random_laws(&problem->mesh, recipe, &seed);
  random_velocities(&problem->mesh, &seed);
  /* A surface as rough as the base would let the load drown out the other terms. */
  random_field(&problem->mesh, ICE_FIELD_SURFACE, ICE_AT_NODES, 100, 150, &seed);
  /* The kernels must cope with any geometry, so the rough one is kept from the checks. */
  ice_field *fields = problem->mesh.fields;
  const ice_field base = fields[ICE_FIELD_BASE], surface = fields[ICE_FIELD_SURFACE];
  fields[ICE_FIELD_BASE] = fields[ICE_FIELD_SURFACE] = (ice_field){0};
  fields[ICE_FIELD_BED] = ice_field_uniform(0);
  problem->deck.stored.is_model = true;
  ice_problem_load_fields(problem, &err);
  ice_geometry_drop_derived(&problem->deck, &problem->mesh);
  ice_field_free(&fields[ICE_FIELD_BED]);
  fields[ICE_FIELD_BASE] = base;
  fields[ICE_FIELD_SURFACE] = surface;
  if (err.status) fail_msg("%s", err.message);
}

/* A problem on a back end, at its first guess. */
typedef struct {
  ice_processor processor;
  ice_model model;
} trial;

/* `tile_size` is 0 for automatic. Free trial->model even if this fails. */
static inline ice_status trial_start(trial *t, ice_problem *problem, ice_backend_choice backend,
                                     int tile_size, ice_error *err) {
  *t = (trial){0};
  problem->deck.run.backend = backend;
  problem->deck.solver.tile_size = tile_size;
  if (!ice_processor_open(&t->processor, problem->comm, &problem->deck, err) &&
      !ice_model_plan(&t->model, problem, &t->processor, err) && !ice_model_start(&t->model, err))
    ice_model_begin_solve(&t->model, err);
  return err->status;
}

#endif
