#include "setup/observations.h"

#include "base/exact_sum.h"
#include "base/memory.h"
#include "base/text.h"
#include "mesh/relocate.h"
#include "setup/geometry.h"
#include "setup/raster_use.h"
#include "setup/series.h"

static bool has_floating_ice(const ice_mesh *mesh) {
  bool floats = false;
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    floats |= ice_node_has_ice(mesh->fields, v) &&
              ice_field_at(&mesh->fields[ICE_FIELD_OCEAN_LEVELSET], v) <= 0;
  return ice_comm_any(mesh->comm, floats);
}

static ice_status choose_fields(ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  ice_mesh *mesh = &problem->mesh;
  const bool fits_friction = deck->inversion.friction && !ice_is_all_frozen(mesh->fields) &&
                             ice_largest_on_ice(mesh, ICE_FIELD_OCEAN_LEVELSET) > 0;
  problem->is_fitted[ice_friction_scale(deck->physics.friction_law)] = fits_friction;
  problem->is_fitted[ICE_FIELD_GLEN_HARDNESS] = deck->inversion.hardness != ICE_FIT_NOWHERE;
  if (!fits_friction && (deck->inversion.hardness == ICE_FIT_NOWHERE ||
                         (deck->inversion.hardness == ICE_FIT_AFLOAT && !has_floating_ice(mesh))))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: there is nothing to fit, since inversion.hardness takes in no ice and %s; "
                    "let one of them be fitted, or set inversion to off",
                    deck->path,
                    deck->inversion.friction ? "no ice slides on a bed"
                                             : "inversion.friction is off");
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    ice_field *field = &mesh->fields[id];
    if (!problem->is_fitted[id] || !field->location) continue;
    if (deck->time.evolves && ice_source_follows_time(problem, &deck->fields[id]))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: %s changes in time, but a field that is fitted stays as it is; fit "
                      "first, and let it change in a run that has that result as its mesh",
                      deck->path, ice_field_table[id].key);
    if (field->location != ICE_AT_FACES) continue;
    double *moved = ice_mesh_relocated(mesh, field);
    ice_field_free(field);
    *field = (ice_field){.location = ICE_AT_NODES, .values = moved};
  }
  return ICE_OK;
}

static ice_status check_sources(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  for (ice_field_id id = ICE_FIELD_OBSERVED_VX; id <= ICE_FIELD_OBSERVED_VY; id++) {
    const ice_source *source = &deck->fields[id];
    const char *key = ice_field_table[id].key;
    if (!mesh->fields[id].location)
      ice_fail(err, ICE_BAD_INPUT,
               "%s: an inversion needs the observed velocity; add %s: {file: PATH, variable: NAME}",
               deck->path, key);
    else if (source->fill == ICE_FILL_NEAREST || (source->fill && !isnan(source->number)))
      ice_fail(err, ICE_BAD_INPUT,
               "%s: %s.fill would pass for an observation; remove it, since gaps do no harm",
               source->origin, key);
  }
  return err->status;
}

/* In m/yr. NaN where it is unknown, or plays no part since no ice there is free to move. */
static double *list_speeds(const ice_deck *deck, const ice_mesh *mesh) {
  const ice_field *fields = mesh->fields;
  double *speed = ice_alloc(mesh->nodes.count, sizeof *speed);
#pragma omp parallel for
  for (ice_local v = 0; v < mesh->nodes.count; v++) {
    const bool is_free = isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VX], v)) ||
                         isnan(ice_fixed_at(&fields[ICE_FIELD_FIXED_VY], v));
    const double vx = ice_field_at(&fields[ICE_FIELD_OBSERVED_VX], v);
    const double vy = ice_field_at(&fields[ICE_FIELD_OBSERVED_VY], v);
    speed[v] = is_free && ice_node_has_ice(fields, v) ? sqrt(vx * vx + vy * vy) * deck->year : NAN;
  }
  return speed;
}

static double sum_of(const ice_mesh *mesh, const double *speed) {
  ice_exact_sum sum = {0};
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    if (speed[v] > 0) ice_exact_sum_add(&sum, speed[v]);
  ice_comm_sum(mesh->comm, sum.word, ICE_SUM_WORDS);
  return ice_exact_sum_value(&sum);
}

static ice_status check_size(const ice_deck *deck, const ice_mesh *mesh, double *speed,
                             ice_error *err) {
  const ice_range speeds = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, speed});
  const double fastest_glacier = 5e4; /* twice any surge on record [m/yr] */
  const double floor = deck->inversion.error_floor * deck->year;
  if (speeds.count == 0)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: inversion.vx and inversion.vy have no values on ice that is free to move; "
                    "check that their map covers it, in the same projection",
                    deck->path);
  if (speeds.most > fastest_glacier)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the observed speed reaches %.3g m/yr, which no glacier does; state the "
                    "units of inversion.vx and inversion.vy, or make such values NaN",
                    deck->path, speeds.most);
  const double mean = sum_of(mesh, speed) / (double)speeds.count;
  if (mean < floor)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the observed speed is %.3g m/yr on average, which is less than its error; "
                    "state the units of inversion.vx and inversion.vy, or if the ice is that slow, "
                    "lower inversion.error_floor from %g m/yr",
                    deck->path, mean, floor);
  return ICE_OK;
}

static ice_vec2 observed_at(const ice_deck *deck, const ice_mesh *mesh, ice_global v) {
  return (ice_vec2){ice_field_at(&mesh->fields[ICE_FIELD_OBSERVED_VX], v) * deck->year,
                    ice_field_at(&mesh->fields[ICE_FIELD_OBSERVED_VY], v) * deck->year};
}

static bool is_about(double value, double whole) {
  return fabs(value - whole) <= 1e-9 * fabs(whole);
}

/* What maps store for a gap, in both components. Rounding gives the first two as true values. */
static const double BLANKS[] = {0, -1, -99, -999, 999, -9999, 9999, 32767, -32767, -32768};
enum { UNMARKED = ICE_COUNT(BLANKS), IS_FAST };

typedef struct {
  int64_t observed, whole /* in m/yr */, slow;
  struct {
    int64_t vertices, patches /* triangles of them */, beside_fast;
  } of[UNMARKED];
} census;

/* Returns for each vertex which blank it holds, if any. */
static uint8_t *count_vertices(const ice_deck *deck, const ice_mesh *mesh, const double *speed,
                               census *c) {
  const double slow = 2.5, fast = 100; /* [m/yr] */
  uint8_t *marks = ice_alloc(mesh->nodes.count, 1);
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    marks[v] = speed[v] > fast ? IS_FAST : UNMARKED;
    if (isnan(speed[v])) continue;
    const ice_vec2 u = observed_at(deck, mesh, v);
    c->observed++;
    c->whole += is_about(u.x, round(u.x)) && is_about(u.y, round(u.y));
    c->slow += speed[v] > 0 && speed[v] < slow;
    for (int i = 0; i < UNMARKED && u.x == u.y; i++)
      if (is_about(u.x, BLANKS[i])) c->of[marks[v] = (uint8_t)i].vertices++;
  }
  return marks;
}

static census take_census(const ice_deck *deck, const ice_mesh *mesh, const double *speed) {
  census c = {0};
  uint8_t *marks = count_vertices(deck, mesh, speed, &c);
  uint8_t(*of_face)[3] = ice_mesh_at_corners(mesh, marks, 1);
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const uint8_t *m = of_face[f];
    const int64_t least = ice_min(m[0], ice_min(m[1], m[2])),
                  most = ice_max(m[0], ice_max(m[1], m[2]));
    if (least >= UNMARKED) continue;
    c.of[least].patches += most == least;
    c.of[least].beside_fast += most == IS_FAST;
  }
  free(of_face);
  free(marks);
  ice_comm_sum(mesh->comm, (int64_t *)&c, sizeof c / sizeof(int64_t));
  return c;
}

/* A few lone blanks do no more harm than other outliers. The true zeros of a map that is rounded to
 * whole m/yr lie in slow ice, and are rarer than the values just above them. */
static ice_status check_gaps(const ice_deck *deck, const ice_mesh *mesh, const double *speed,
                             ice_error *err) {
  const census c = take_census(deck, mesh, speed);
  const bool is_rounded = c.whole > c.observed / 2;
  for (int i = 0; i < UNMARKED && !err->status; i++) {
    const int64_t count = c.of[i].vertices;
    const bool are_lone = c.of[i].patches == 0 && 300 * count <= c.observed;
    const bool may_be_true =
        is_rounded && fabs(BLANKS[i]) <= 1 && !c.of[i].beside_fast && count <= c.slow;
    if (!are_lone && !may_be_true)
      ice_fail(
          err, ICE_BAD_INPUT,
          "%s: at %s vertices on the ice both observed components are exactly %g, which stands "
          "for a gap; add 'missing: %g' to the rasters of inversion.vx and inversion.vy, or "
          "write an expression such as 'vx == %g ? nan : vx'. If they are true, add 0.01 to vx",
          deck->path, ice_count(count).text, BLANKS[i], BLANKS[i], BLANKS[i]);
  }
  return err->status;
}

ice_status ice_observations_prepare(ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  const ice_mesh *mesh = &problem->mesh;
  if (!deck->inversion.is_on || check_sources(deck, mesh, err) || choose_fields(problem, err))
    return err->status;
  double *speed = list_speeds(deck, mesh);
  if (!check_size(deck, mesh, speed, err)) check_gaps(deck, mesh, speed, err);
  free(speed);
  return err->status;
}
