#include "setup/observations.h"

#include "base/exact_sum.h"
#include "base/memory.h"
#include "base/text.h"
#include "mesh/relocate.h"
#include "setup/geometry.h"
#include "setup/series.h"

static ice_status choose_fields(ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  ice_mesh *mesh = &problem->mesh;
  const bool fits_friction =
      deck->inversion.friction && ice_largest_on_ice(mesh, ICE_FIELD_OCEAN_LEVELSET) > 0;
  problem->is_fitted[ice_friction_scale(deck->physics.friction_law)] = fits_friction;
  problem->is_fitted[ICE_FIELD_GLEN_HARDNESS] = deck->inversion.hardness != ICE_FIT_NOWHERE;
  if (!fits_friction && deck->inversion.hardness == ICE_FIT_NOWHERE)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: there is nothing to fit, since inversion.hardness is none and %s; let one "
                    "of them be fitted, or set inversion to off",
                    deck->path,
                    deck->inversion.friction ? "no ice is grounded" : "inversion.friction is off");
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
                    "units of inversion.vx and inversion.vy, and make any fill values NaN",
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

/* Both components are the same large number, as measured ones all but never are. */
static bool is_fill(const ice_mesh *mesh, ice_global v, double year) {
  const double vx = ice_field_at(&mesh->fields[ICE_FIELD_OBSERVED_VX], v);
  const double size = round(fabs(vx * year));
  return vx == ice_field_at(&mesh->fields[ICE_FIELD_OBSERVED_VY], v) &&
         (size == 999 || size == 9999 || size == 32767 || size == 32768);
}

/* A map that is rounded to whole m/yr has true zeros. They lie in slow ice, and are rarer than the
 * values just above them. */
static ice_status check_gaps(const ice_deck *deck, const ice_mesh *mesh, const double *speed,
                             ice_error *err) {
  const double slow = 2.5, fast = 100; /* [m/yr] */
  enum { ZEROS, SLOW, FILLS, BESIDE_FAST, COUNTS };
  int64_t counts[COUNTS] = {0};
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    counts[ZEROS] += speed[v] == 0;
    counts[SLOW] += speed[v] > 0 && speed[v] < slow;
    counts[FILLS] += speed[v] > 0 && is_fill(mesh, v, deck->year);
  }
  ice_comm_sum(mesh->comm, counts, BESIDE_FAST);
  if (counts[FILLS] > 2)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: at %s vertices both observed components are a fill value such as -9999; "
                    "name it as inversion.vx.missing and inversion.vy.missing, or make it NaN",
                    deck->path, ice_count(counts[FILLS]).text);
  if (counts[ZEROS] == 0) return ICE_OK;
  ice_corners *of_face = ice_mesh_at_corners(mesh, speed, sizeof *speed);
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const double *s = of_face[f].at;
    counts[BESIDE_FAST] += fmin(fmin(s[0], s[1]), s[2]) == 0 && fmax(fmax(s[0], s[1]), s[2]) > fast;
  }
  free(of_face);
  ice_comm_sum(mesh->comm, &counts[BESIDE_FAST], 1);
  if (counts[BESIDE_FAST] == 0 && counts[ZEROS] <= counts[SLOW]) return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: the observed velocity is exactly 0 at %s vertices on the ice, %s, so those "
                  "are gaps; add 'missing: 0' to the rasters of inversion.vx and inversion.vy, or "
                  "make them NaN by an expression, such as 'vx == 0 ? nan : vx'",
                  deck->path, ice_count(counts[ZEROS]).text,
                  counts[BESIDE_FAST] ? "some right beside fast flow" : "far more than are slow");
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
