#include "setup/shear_checks.h"

#include "base/log.h"
#include "setup/geometry.h"
#include "setup/series.h"

/* A frozen bed that slid would be quite another glacier. One deck may serve both models, but if
 * nothing names the choice, it has been forgotten. */
static ice_status check_without_shear(const ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  const ice_mesh *mesh = &problem->mesh;
  const ice_field *frozen = &mesh->fields[ICE_FIELD_FROZEN];
  const ice_source *source = &deck->fields[ICE_FIELD_FROZEN];
  const bool may_change = deck->time.evolves && (source->kind == ICE_SOURCE_EXPRESSION ||
                                                 ice_source_follows_time(problem, source));
  if (frozen->location &&
      (ice_mesh_range(mesh, frozen).most > 0.5 || may_change || deck->forced_by[ICE_FIELD_FROZEN]))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: ice on a frozen bed moves only by shear; set rheology.vertical_shear to "
                    "on, or friction.frozen to 0",
                    deck->path);
  if (!ice_deck_sets(deck, "rheology.shear_enhancement")) return ICE_OK;
  if (!ice_deck_sets(deck, "rheology.vertical_shear"))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: rheology.shear_enhancement has no effect without shear; set "
                    "rheology.vertical_shear to on, or remove it",
                    deck->path);
  ice_warn(mesh->comm->log,
           "%s: rheology.shear_enhancement has no effect while rheology.vertical_shear is off",
           deck->path);
  return ICE_OK;
}

static void warn_of_stored_friction(const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  const ice_field_id scale = ice_friction_scale(deck->physics.friction_law);
  const bool shears = ice_shears(&deck->physics);
  const ice_source_kind kind = deck->fields[scale].kind;
  const bool is_kept =
      kind == ICE_SOURCE_DERIVED || (problem->is_stored[scale] && kind != ICE_SOURCE_FILE);
  const bool is_fitted = deck->inversion.is_on && deck->inversion.friction;
  if (deck->stored.is_model && deck->stored.shears != shears && is_kept && !is_fitted &&
      ice_largest_on_ice(&problem->mesh, ICE_FIELD_OCEAN_LEVELSET) > 0)
    ice_warn(problem->comm->log,
             "%s: the friction of %s belongs to a model %s vertical shear, so the ice will flow %s "
             "than it did there; if that friction was fitted, fit it again with an inversion",
             deck->path, deck->mesh.file, shears ? "without" : "with",
             shears ? "faster" : "more slowly");
}

ice_status ice_shear_check(const ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  const ice_mesh *mesh = &problem->mesh;
  if (!ice_shears(&deck->physics)) {
    check_without_shear(problem, err);
  } else {
    const double least = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_GLEN_EXPONENT]).least;
    if (least < 1)
      ice_fail(err, ICE_BAD_INPUT,
               "%s: rheology.glen_exponent goes down to %g, but vertical shear needs at least 1; "
               "give n, and not 1/n",
               deck->path, least);
  }
  if (!err->status) warn_of_stored_friction(problem);
  return err->status;
}
