#include "setup/geometry.h"

#include "deck/keys.h"
#include "physics/glacier.h"
#include "setup/raster_use.h"

#include <math.h>
#include <stdlib.h>

static double difference(const ice_physics *physics, double upper, double lower, double sea_level) {
  (void)physics, (void)sea_level;
  return upper - lower;
}

static double sum(const ice_physics *physics, double base, double thickness, double sea_level) {
  (void)physics, (void)sea_level;
  return base + thickness;
}

static double thickness_from_surface(const ice_physics *physics, double surface, double bed,
                                     double sea_level) {
  const double afloat = (surface - sea_level) / (1 - physics->ice_density / physics->water_density);
  return fmax(fmin(surface - bed, afloat), 0);
}

static double base_from_thickness(const ice_physics *physics, double thickness, double bed,
                                  double sea_level) {
  return fmax(bed, ice_floating_base(physics, thickness, sea_level));
}

/* Without a bed, ice is grounded where it stands clearly higher than it would float. */
static double above_flotation_by_base(const ice_physics *physics, double thickness, double base,
                                      double sea_level) {
  return ice_height_above_flotation(physics, thickness, base, sea_level) - ICE_SURVEY_PRECISION;
}

/* The first that applies is taken. */
static const struct {
  ice_derivation derivation;
  ice_field_id if_given; /* or ICE_FIELDS */
} derivations[] = {
    {{ICE_FIELD_THICKNESS, {ICE_FIELD_SURFACE, ICE_FIELD_BASE}, difference}, ICE_FIELD_BASE},
    {{ICE_FIELD_THICKNESS, {ICE_FIELD_SURFACE, ICE_FIELD_BED}, thickness_from_surface}, ICE_FIELDS},
    {{ICE_FIELD_BASE, {ICE_FIELD_SURFACE, ICE_FIELD_THICKNESS}, difference}, ICE_FIELD_SURFACE},
    {{ICE_FIELD_BASE, {ICE_FIELD_THICKNESS, ICE_FIELD_BED}, base_from_thickness}, ICE_FIELDS},
    {{ICE_FIELD_SURFACE, {ICE_FIELD_BASE, ICE_FIELD_THICKNESS}, sum}, ICE_FIELDS},
    {{ICE_FIELD_OCEAN_LEVELSET, {ICE_FIELD_THICKNESS, ICE_FIELD_BED}, ice_height_above_flotation},
     ICE_FIELD_BED},
    {{ICE_FIELD_OCEAN_LEVELSET, {ICE_FIELD_THICKNESS, ICE_FIELD_BASE}, above_flotation_by_base},
     ICE_FIELDS},
};

ice_status ice_geometry_check_given(const bool given[ICE_FIELDS], const char *source,
                                    ice_error *err) {
  const bool has_underside = given[ICE_FIELD_BED] || given[ICE_FIELD_BASE];
  if (given[ICE_FIELD_THICKNESS] ? has_underside || given[ICE_FIELD_SURFACE]
                                 : has_underside && given[ICE_FIELD_SURFACE])
    return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: geometry.%s is missing; give the thickness with the bed, the base or the "
                  "surface, or else the surface with the bed or the base",
                  source, given[ICE_FIELD_THICKNESS] ? "bed" : "thickness");
}

const ice_derivation *ice_geometry_derivation(const bool given[ICE_FIELDS], ice_field_id id) {
  for (int i = 0; i < ICE_COUNT(derivations); i++)
    if (derivations[i].derivation.result == id &&
        (derivations[i].if_given == ICE_FIELDS || given[derivations[i].if_given]))
      return &derivations[i].derivation;
  return NULL;
}

static double derived_at(const ice_mesh *mesh, const ice_physics *physics,
                         const ice_derivation *derivation, ice_global v) {
  const ice_field *fields = mesh->fields;
  return derivation->rule(physics, ice_field_at(&fields[derivation->inputs[0]], v),
                          ice_field_at(&fields[derivation->inputs[1]], v),
                          ice_field_at(&fields[ICE_FIELD_SEA_LEVEL], v));
}

void ice_geometry_derive(ice_mesh *mesh, const ice_physics *physics,
                         const ice_derivation *derivation) {
  double *values = ice_mesh_new_field(mesh, derivation->result, ICE_AT_NODES);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    values[v] = derived_at(mesh, physics, derivation, v);
  mesh->derived[derivation->result] = true;
}

/* How far a stored field is from what the other stored ones give [m]; 0 if they cannot tell. */
static double departure(const ice_mesh *mesh, const ice_physics *physics, ice_field_id id) {
  const ice_field *fields = mesh->fields;
  bool given[ICE_FIELDS];
  for (ice_field_id i = 0; i < ICE_FIELDS; i++) given[i] = fields[i].location && !mesh->derived[i];
  const ice_derivation *derivation = ice_geometry_derivation(given, id);
  if (!derivation || fields[ICE_FIELD_SEA_LEVEL].location == ICE_AT_FACES) return 0;
  const ice_field_id read[] = {id, derivation->inputs[0], derivation->inputs[1]};
  for (int i = 0; i < ICE_COUNT(read); i++)
    if (fields[read[i]].location == ICE_ABSENT || fields[read[i]].location == ICE_AT_FACES)
      return 0;
  double most = 0;
#pragma omp parallel for reduction(max : most)
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    most =
        fmax(most, fabs(ice_field_at(&fields[id], v) - derived_at(mesh, physics, derivation, v)));
  ice_comm_max_real(mesh->comm, &most, 1);
  return most;
}

double ice_largest_on_ice(const ice_mesh *mesh, ice_field_id id) {
  double most = -INFINITY;
#pragma omp parallel for reduction(max : most)
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    if (ice_node_has_ice(mesh->fields, v)) most = fmax(most, ice_field_at(&mesh->fields[id], v));
  ice_comm_max_real(mesh->comm, &most, 1);
  return most;
}

static double stored_or_default(double stored, const char *key) {
  return stored > 0 ? stored : strtod(ice_key_named(key)->preset, NULL);
}

ice_physics ice_geometry_stored_physics(const ice_deck *deck) {
  ice_physics physics = deck->physics;
  physics.ice_density = stored_or_default(deck->stored.ice_density, "constants.ice_density");
  physics.water_density = stored_or_default(deck->stored.water_density, "constants.water_density");
  return physics;
}

void ice_geometry_drop_derived(const ice_deck *deck, ice_mesh *mesh) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_is_geometry(id) && mesh->derived[id] &&
        !ice_source_reads(&deck->fields[id], id)) {
      ice_field_free(&mesh->fields[id]);
      mesh->derived[id] = false;
    }
}

const char *ice_geometry_drop_outdated(const ice_deck *deck, ice_mesh *mesh) {
  const ice_physics physics = ice_geometry_stored_physics(deck);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (mesh->derived[id] && departure(mesh, &physics, id) > ICE_SURVEY_PRECISION) {
      ice_geometry_drop_derived(deck, mesh);
      return ice_field_table[id].name;
    }
  return NULL;
}
