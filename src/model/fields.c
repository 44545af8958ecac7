#include "model/fields.h"

#include "base/log.h"
#include "base/memory.h"
#include "io/raster.h"
#include "mesh/check.h"
#include "mesh/relocate.h"
#include "model/formula.h"
#include "model/geometry.h"
#include "physics/friction.h"

#include <string.h>

/* An expression that names its own field, such as 0.9 * hardness, means the stored one. */
static bool keeps_stored(const ice_source *source, ice_field_id id) {
  return source->kind == ICE_SOURCE_NONE || source->kind == ICE_SOURCE_DEFAULT ||
         ice_source_reads(source, id);
}

/* A raster has to wait for the refined mesh, and leaves its field absent until then. */
static ice_status read_unless_raster(const ice_source *source, ice_unit_basis basis, ice_mesh *mesh,
                                     ice_field_id id, ice_error *err) {
  bool is_raster = source->must_be_raster;
  if (!is_raster)
    ice_raster_detect(mesh, source->file, source->variable, &source->raster, &is_raster, err);
  if (err->status || is_raster) return err->status;
  const ice_variable_source variable = {source->file, source->variable, source->units,
                                        source->raster.has_step, source->raster.step};
  return ice_mesh_read_field(variable, basis, mesh, id, err);
}

ice_status ice_fields_read(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  for (ice_field_id id = 0; id < ICE_FIELDS && !err->status; id++) {
    const ice_source *source = &deck->fields[id];
    if (!keeps_stored(source, id)) ice_field_free(&mesh->fields[id]);
    if (source->kind != ICE_SOURCE_NONE) mesh->derived[id] = false;
    if (source->kind == ICE_SOURCE_FILE)
      read_unless_raster(source, ice_deck_basis(deck), mesh, id, err);
  }
  return err->status;
}

static bool looks_like_gap(double value) {
  for (int i = 0; i < ICE_USUAL_GAPS; i++)
    if (fabs(value / ice_usual_gaps[i] - 1) < 1e-7) return true;
  return isfinite(value) && fabs(value) >= 1e30;
}

static void warn_of_gaps(const ice_mesh *mesh, ice_field_id id, const char *file, double year) {
  if (!mesh->fields[id].values || mesh->derived[id]) return;
  const ice_range range = ice_mesh_range(mesh, &mesh->fields[id]);
  const double unit = ice_unit_bare_factor(ice_field_table[id].quantity, year);
  const double extreme = (looks_like_gap(range.least / unit) ? range.least : range.most) / unit;
  if (looks_like_gap(extreme))
    ice_warn("%s: %s has the value %g, which often marks missing data but is used as it is; if it "
             "is a gap, give the variable that _FillValue",
             file, ice_field_table[id].name, extreme);
}

ice_status ice_fields_check_stored(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  for (ice_field_id id = 0; id < ICE_FIELDS && !err->status; id++) {
    const ice_source *source = &deck->fields[id];
    const char *file = source->kind == ICE_SOURCE_FILE ? source->file : deck->mesh.file;
    if (!ice_source_reads(source, id) && !ice_mesh_check_field(mesh, id, file, deck->year, err))
      warn_of_gaps(mesh, id, file, deck->year);
    ice_mesh_compact_field(mesh, id);
  }
  return err->status;
}

/* Fields may read each other, so each is defined when it is first wanted. */
typedef struct {
  const ice_deck *deck;
  ice_mesh *mesh;
  ice_kept_rasters *kept;
  bool given[ICE_FIELDS];
  enum { WAITING, BEGUN, DEFINED } state[ICE_FIELDS];
} definitions;

static ice_status define(definitions *d, ice_field_id id, ice_error *err);

static ice_status define_input(definitions *d, ice_field_id input, ice_field_id of,
                               ice_error *err) {
  if (d->state[input] != BEGUN) return define(d, input, err);
  const char *origin = d->deck->fields[d->given[of] ? of : input].origin;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: %s and %s are each worked out from the other; give one of them outright",
                  origin ? origin : d->deck->path, ice_field_table[of].key,
                  ice_field_table[input].key);
}

static ice_status evaluate(definitions *d, ice_field_id id, ice_error *err) {
  const ice_source *source = &d->deck->fields[id];
  const ice_field_info *info = &ice_field_table[id];
  ice_location location = ICE_AT_NODES;
  for (ice_field_id input = 0; input < ICE_FIELDS; input++) {
    if (!ice_source_reads(source, input)) continue;
    if (input != id && define_input(d, input, id, err)) return err->status;
    if (d->mesh->fields[input].location == ICE_AT_FACES) location = ICE_AT_FACES;
  }
  if (info->needed_at) location = info->needed_at;

  const ice_places everywhere = {d->mesh, location, .kept = d->kept};
  ice_formula formula;
  if (!ice_formula_bind(&formula, source, info->quantity, &everywhere, d->deck, err)) {
    const ice_global count = ice_mesh_slab(d->mesh, location).count;
    double *values = ice_alloc(count, sizeof *values);
#pragma omp parallel for
    for (ice_global i = 0; i < count; i++) values[i] = ice_formula_at(&formula, i);
    if (d->deck->time.evolves && ice_source_reads(source, id))
      d->mesh->originals[id] = d->mesh->fields[id];
    else
      ice_field_free(&d->mesh->fields[id]);
    d->mesh->fields[id] = (ice_field){.location = location, .values = values};
    ice_mesh_check_field(d->mesh, id, source->file ? source->file : source->origin, d->deck->year,
                         err);
  }
  ice_formula_free(&formula);
  return err->status;
}

static ice_status derive(definitions *d, ice_field_id id, ice_error *err) {
  const ice_derivation *derivation = ice_geometry_derivation(d->given, id);
  if (!derivation) return ICE_OK;
  for (int i = 0; i < ICE_COUNT(derivation->inputs); i++)
    if (define_input(d, derivation->inputs[i], id, err)) return err->status;
  if (define_input(d, ICE_SEA_LEVEL, id, err)) return err->status;
  ice_geometry_derive(d->mesh, &d->deck->physics, derivation);
  return ice_mesh_check_field(d->mesh, id, d->deck->path, d->deck->year, err);
}

static ice_status define(definitions *d, ice_field_id id, ice_error *err) {
  if (d->state[id] == DEFINED) return ICE_OK;
  d->state[id] = BEGUN;
  const ice_source *source = &d->deck->fields[id];
  ice_field *field = &d->mesh->fields[id];
  const bool is_raster = source->kind == ICE_SOURCE_FILE && field->location == ICE_ABSENT;
  if (is_raster || source->kind == ICE_SOURCE_EXPRESSION)
    evaluate(d, id, err);
  else if (!d->given[id])
    derive(d, id, err);
  else if (field->location == ICE_ABSENT)
    *field = ice_field_uniform(source->number);

  const ice_location needed_at = ice_field_table[id].needed_at;
  if (field->values && needed_at && field->location != needed_at) {
    double *moved = ice_mesh_relocated(d->mesh, field);
    ice_field_free(field);
    *field = (ice_field){.location = needed_at, .values = moved};
  }
  ice_mesh_compact_field(d->mesh, id);
  d->state[id] = DEFINED;
  return err->status;
}

static bool some_ice_is_grounded(const ice_mesh *mesh) {
  bool grounded = false;
#pragma omp parallel for reduction(|| : grounded)
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    grounded = grounded || (ice_node_has_ice(mesh->fields, v) &&
                            ice_field_at(&mesh->fields[ICE_OCEAN_LEVELSET], v) > 0);
  return ice_comm_any(mesh->comm, grounded);
}

static ice_status check_laws(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  if (mesh->fields[ICE_GLEN_HARDNESS].location == ICE_ABSENT)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: rheology.hardness is missing; give it in Pa s^(1/n), such as 1.9e8 for "
                    "ice at -17 C with n = 3",
                    deck->path);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_friction_needs(deck->physics.friction_law, id) &&
        mesh->fields[id].location == ICE_ABSENT && some_ice_is_grounded(mesh))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: some ice is grounded, so its friction.law needs %s; add that",
                      deck->path, ice_field_table[id].key);
  return ICE_OK;
}

ice_status ice_fields_define(const ice_deck *deck, ice_mesh *mesh, ice_kept_rasters *kept,
                             ice_error *err) {
  definitions d = {.deck = deck, .mesh = mesh, .kept = kept};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_source_kind kind = deck->fields[id].kind;
    d.given[id] = mesh->fields[id].location != ICE_ABSENT ||
                  (kind != ICE_SOURCE_NONE && kind != ICE_SOURCE_DERIVED);
  }
  if (ice_geometry_check_given(d.given, deck->path, err)) return err->status;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (define(&d, id, err)) return err->status;
  return check_laws(deck, mesh, err);
}

bool ice_field_is_idle(const ice_physics *physics, ice_field_id id) {
  const ice_friction_law law = physics->friction_law;
  if (id == ICE_EFFECTIVE_PRESSURE) return law == ICE_WEERTMAN || law == ICE_REGULARIZED_COULOMB;
  const char section[] = "friction.";
  return strncmp(ice_field_table[id].key, section, strlen(section)) == 0 &&
         !ice_friction_needs(law, id);
}
