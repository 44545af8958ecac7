#include "model/geometry.h"

#include "model/formula.h"
#include "physics/glacier.h"

#include <math.h>

static double difference(const ice_physics *physics, double upper, double lower, double sea_level) {
  (void)physics, (void)sea_level;
  return upper - lower;
}

static double sum(const ice_physics *physics, double base, double thickness, double sea_level) {
  (void)physics, (void)sea_level;
  return base + thickness;
}

static double thickness_under(const ice_physics *physics, double surface, double bed,
                              double sea_level) {
  const double afloat = (surface - sea_level) / (1 - physics->ice_density / physics->water_density);
  return fmax(fmin(surface - bed, afloat), 0);
}

static double base_over(const ice_physics *physics, double thickness, double bed,
                        double sea_level) {
  return fmax(bed, ice_floating_base(physics, thickness, sea_level));
}

static double above_flotation(const ice_physics *physics, double thickness, double bed,
                              double sea_level) {
  return ice_height_above_flotation(physics, thickness, bed, sea_level);
}

/* Without a bed, ice is grounded where it stands clearly higher than it would float. */
static double held_up(const ice_physics *physics, double thickness, double base, double sea_level) {
  return ice_height_above_flotation(physics, thickness, base, sea_level) - ICE_SURVEY_PRECISION;
}

/* The first that applies is taken. */
static const struct {
  ice_derivation derivation;
  ice_field_id if_given; /* or ICE_FIELDS */
} ways[] = {
    {{ICE_THICKNESS, {ICE_SURFACE, ICE_BASE}, difference}, ICE_BASE},
    {{ICE_THICKNESS, {ICE_SURFACE, ICE_BED}, thickness_under}, ICE_FIELDS},
    {{ICE_BASE, {ICE_SURFACE, ICE_THICKNESS}, difference}, ICE_SURFACE},
    {{ICE_BASE, {ICE_THICKNESS, ICE_BED}, base_over}, ICE_FIELDS},
    {{ICE_SURFACE, {ICE_BASE, ICE_THICKNESS}, sum}, ICE_FIELDS},
    {{ICE_OCEAN_LEVELSET, {ICE_THICKNESS, ICE_BED}, above_flotation}, ICE_BED},
    {{ICE_OCEAN_LEVELSET, {ICE_THICKNESS, ICE_BASE}, held_up}, ICE_FIELDS},
};

void ice_geometry_drop_stale(const ice_deck *deck, ice_mesh *mesh) {
  if (!ice_deck_sets(deck, "geometry") && !ice_deck_sets(deck, "constants") && !deck->mesh.refine)
    return;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (mesh->derived[id] && !ice_source_reads(&deck->fields[id], id)) {
      ice_field_free(&mesh->fields[id]);
      mesh->derived[id] = false;
    }
}

ice_status ice_geometry_check_given(const bool given[ICE_FIELDS], const char *source,
                                    ice_error *err) {
  const bool has_underside = given[ICE_BED] || given[ICE_BASE];
  if (given[ICE_THICKNESS] ? has_underside || given[ICE_SURFACE]
                           : has_underside && given[ICE_SURFACE])
    return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: geometry.%s is missing; give the thickness with the bed, the base or the "
                  "surface, or else the surface with the bed or the base",
                  source, given[ICE_THICKNESS] ? "bed" : "thickness");
}

const ice_derivation *ice_geometry_derivation(const bool given[ICE_FIELDS], ice_field_id id) {
  for (int i = 0; i < ICE_COUNT(ways); i++)
    if (ways[i].derivation.result == id &&
        (ways[i].if_given == ICE_FIELDS || given[ways[i].if_given]))
      return &ways[i].derivation;
  return NULL;
}

void ice_geometry_derive(ice_mesh *mesh, const ice_physics *physics,
                         const ice_derivation *derivation) {
  const ice_field *fields = mesh->fields;
  double *values = ice_mesh_new_field(mesh, derivation->result, ICE_AT_NODES);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    values[v] = derivation->rule(physics, ice_field_at(&fields[derivation->inputs[0]], v),
                                 ice_field_at(&fields[derivation->inputs[1]], v),
                                 ice_field_at(&fields[ICE_SEA_LEVEL], v));
  mesh->derived[derivation->result] = true;
}
