#include "setup/law_units.h"

#include "base/text.h"
#include "deck/factors.h"
#include "io/cf/dataset.h"
#include "io/format.h"
#include "setup/raster_use.h"

#include <stdlib.h>

/* The unit that a law's constant must have. */
typedef struct {
  ice_field_id id, exponent;
  ice_law_unit units[2]; /* for the least exponents on the mesh, and for the greatest */
} requirement;

/* The exponent in the unit of the hardness, or of a friction law's constant. */
static ice_field_id exponent_of(ice_field_id id) {
  return id == ICE_FIELD_GLEN_HARDNESS ? ICE_FIELD_GLEN_EXPONENT : ICE_FIELD_FRICTION_EXPONENT;
}

static ice_law_unit unit_of(const ice_deck *deck, ice_field_id id, double m, double r) {
  if (id == ICE_FIELD_GLEN_HARDNESS) return (ice_law_unit){m, .pressure = 1, .time = 1 / m};
  const ice_friction_unit unit = ice_friction_table[deck->physics.friction_law].unit[id];
  return (ice_law_unit){m, unit.pressure - (unit.less_r ? r : 0), .speed = unit.speed / m};
}

static requirement requirement_of(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id) {
  const ice_field_id exponent = exponent_of(id);
  const ice_range m = ice_mesh_range(mesh, &mesh->fields[exponent]);
  const ice_range r = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_PRESSURE_EXPONENT]);
  return (requirement){
      id, exponent, {unit_of(deck, id, m.least, r.least), unit_of(deck, id, m.most, r.most)}};
}

/* Leaves it to the caller to say where the unit stands. */
static ice_status check_unit(const requirement *wanted, const char *unit, ice_error *err) {
  for (const ice_law_unit *u = wanted->units; u < wanted->units + 2; u++) {
    if (ice_unit_fits_law(unit, *u)) continue;
    char *right = ice_law_unit_text(*u);
    ice_fail(err, ICE_BAD_INPUT,
             "the unit '%.80s' is that of another law: with %s = %g, %s is in %s; correct the "
             "value, or the law and its exponents",
             unit, ice_field_table[wanted->exponent].key, u->exponent,
             ice_field_table[wanted->id].key, right);
    free(right);
  }
  return err->status;
}

/* Collective. Empty if the file states none, or has no such variable. The caller frees it. */
static char *unit_in_file(const ice_comm *comm, const char *path, const char *variable) {
  ice_error ignored = {0};
  ice_format format = ICE_FORMAT_TEXT;
  ice_dataset dataset = {0};
  if (!ice_format_detect(comm, path, &format, &ignored))
    ice_dataset_open(&dataset, path, format, variable, &ignored);
  char *copy = ice_text_copy(ice_dataset_text(&dataset, "units"));
  ice_dataset_close(&dataset);
  return copy;
}

static char *unit_of_factor(const ice_comm *comm, const ice_factor *factor) {
  if (factor->unit) return ice_text_copy(factor->unit);
  if (factor->source->units) return ice_text_copy(factor->source->units);
  return unit_in_file(comm, factor->source->file, factor->source->variable);
}

/* What a unit says of a product that it is a part of. */
typedef enum { NO_PART, SETS_UNIT, CHANGES_UNIT } role;

static role role_of(const char *unit, ice_field_id id) {
  ice_quantity quantity = ICE_UNIT_PURE_NUMBER;
  if (!ice_unit_identify(unit, &quantity) || quantity <= ICE_UNIT_LENGTH) return NO_PART;
  if (quantity == ICE_UNIT_VISCOSITY) quantity = ICE_UNIT_HARDNESS; /* which it is, for n = 1 */
  return quantity == ice_field_table[id].quantity ? SETS_UNIT : CHANGES_UNIT;
}

/* An expression may convert from one law to another, so only a plain product is checked. Returns
 * whether the field has a unit at all. */
static bool check_factors(const ice_factors *factors, const ice_comm *comm,
                          const requirement *wanted, ice_error *err) {
  bool is_converted = factors->is_transformed, has_unit = false;
  ice_error misfit = {0};
  for (const ice_factor *f = factors->items; f < factors->items + factors->count; f++) {
    char *unit = unit_of_factor(comm, f);
    const role part = factors->is_scaled ? role_of(unit, wanted->id) : SETS_UNIT;
    is_converted |= part == CHANGES_UNIT;
    has_unit |= part == SETS_UNIT && *unit;
    if (part == SETS_UNIT && !misfit.status && check_unit(wanted, unit, &misfit))
      ice_entry_blame(f->entry, &misfit);
    free(unit);
  }
  if (misfit.status && !is_converted) ice_fail(err, ICE_BAD_INPUT, "%s", misfit.message);
  return has_unit && !is_converted;
}

/* Collective. Returns whether the field has a unit. */
static bool check_units(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id,
                        ice_error *err) {
  if (!mesh->fields[id].location || ice_field_is_idle(&deck->physics, id)) return false;
  const requirement wanted = requirement_of(deck, mesh, id);
  const ice_source *source = &deck->fields[id];
  if (source->kind != ICE_SOURCE_NONE) {
    const ice_factors factors = ice_deck_factors(deck, id);
    const bool has_unit = check_factors(&factors, mesh->comm, &wanted, err);
    free(factors.items);
    if (!ice_source_reads(source, id) || factors.is_transformed) return has_unit;
  }
  if (!deck->mesh.file) return false;
  const char *name = ice_field_table[id].name;
  char *unit = unit_in_file(mesh->comm, deck->mesh.file, name);
  const bool has_unit = *unit;
  if (!err->status && check_unit(&wanted, unit, err))
    ice_error_prefix(err, "%s: %s: ", deck->mesh.file, name);
  free(unit);
  return has_unit;
}

/* Whatever n is, real ice bears tens of kPa at a usual strain rate. A softness A in place of B, or
 * a B in MPa or years, misses that by orders of magnitude. */
double ice_least_hardness(const ice_mesh *mesh) {
  const double usual_strain_rate = 1e-10, least_stress = 1e3; /* [s^-1], [Pa] */
  const double n = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_GLEN_EXPONENT]).most;
  return least_stress / pow(usual_strain_rate, 1 / n);
}

static void check_hardness(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  const double hardness = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_GLEN_HARDNESS]).most;
  const double n = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_GLEN_EXPONENT]).most;
  if (hardness < ice_least_hardness(mesh))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: rheology.hardness is at most %g, which with n = %g is far softer than ice; give "
             "B = A^(-1/n) in Pa s^(1/n), or write its unit if this is meant",
             deck->path, hardness, n);
}

static void check_exponent(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  const double m = ice_mesh_range(mesh, &mesh->fields[ICE_FIELD_FRICTION_EXPONENT]).most;
  if (m < 1)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: friction.exponent is %g, but basal stress goes with the speed to the power of "
             "its inverse; give %g, or write the coefficient's unit if this is meant",
             deck->path, m, 1 / m);
}

/* A model's own values are in its own conventions. */
static bool is_models(const ice_deck *deck, ice_field_id id) {
  return deck->stored.is_model && !ice_deck_sets(deck, ice_field_table[id].key);
}

ice_status ice_law_units_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  if (!ice_comm_any(mesh->comm, check_units(deck, mesh, ICE_FIELD_GLEN_HARDNESS, err)) &&
      !(is_models(deck, ICE_FIELD_GLEN_HARDNESS) && is_models(deck, ICE_FIELD_GLEN_EXPONENT)))
    check_hardness(deck, mesh, err);
  bool has_unit = false;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_table[id].quantity == ICE_UNIT_LAW_CONSTANT)
      has_unit |= check_units(deck, mesh, id, err);
  if (!ice_comm_any(mesh->comm, has_unit) && !is_models(deck, ICE_FIELD_FRICTION_EXPONENT))
    check_exponent(deck, mesh, err);
  return ice_agree(mesh->comm, err);
}

/* ---- The units of stored fields ---- */

static const double SAME = 1e-6; /* covers an exponent in single precision */

/* Forcing that came with the mesh file is the file's own. */
static bool is_decks(const ice_deck *deck, ice_field_id id) {
  const char *key = ice_field_table[id].key;
  return ice_deck_sets(deck, key) && !ice_deck_inherits(deck, key, NULL);
}

/* Where the file has no exponent, the deck only says which one it was made for. */
static const ice_field *stored_exponent(const ice_deck *deck, const ice_mesh *mesh,
                                        ice_field_id id) {
  return is_decks(deck, id) && mesh->originals[id].location ? &mesh->originals[id]
                                                            : &mesh->fields[id];
}

static bool differ(const ice_mesh *mesh, const ice_field *a, const ice_field *b) {
  if (a == b) return false;
  if (!a->values && !b->values) return fabs(a->uniform - b->uniform) > SAME;
  bool differs = false;
#pragma omp parallel for reduction(|| : differs)
  for (ice_global f = 0; f < mesh->faces.count; f++)
    differs = differs || fabs(ice_field_at(a, f) - ice_field_at(b, f)) > SAME;
  return ice_comm_any(mesh->comm, differs);
}

/* The key that changes the unit of a law's constant, or NULL. */
static const char *unit_change(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id) {
  const ice_field_id m = exponent_of(id), r = ICE_FIELD_PRESSURE_EXPONENT;
  if (differ(mesh, stored_exponent(deck, mesh, m), &mesh->fields[m])) return ice_field_table[m].key;
  const ice_friction_info *stored_law = &ice_friction_table[ice_deck_stored_friction_law(deck)];
  const ice_friction_unit was = stored_law->unit[id];
  const ice_friction_unit is = ice_friction_table[deck->physics.friction_law].unit[id];
  if (stored_law->needs[id] && (was.pressure != is.pressure || was.speed != is.speed))
    return "friction.law";
  const ice_field none = ice_field_uniform(0);
  if (!differ(mesh, was.less_r ? stored_exponent(deck, mesh, r) : &none,
              is.less_r ? &mesh->fields[r] : &none))
    return NULL;
  return was.less_r == is.less_r ? ice_field_table[r].key : "friction.law";
}

static void check_field(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id,
                        ice_error *err) {
  if (err->status || !mesh->fields[id].location || is_decks(deck, id)) return;
  const char *key = unit_change(deck, mesh, id);
  if (!key || ice_mesh_range(mesh, &mesh->fields[id]).most == 0) return; /* 0 in any unit */
  const ice_field_info *info = &ice_field_table[id];
  ice_fail(err, ICE_BAD_INPUT,
           "%s: %s changes the unit of %s, whose stored values are for the file's own law and "
           "exponents; give %s for the new ones, or set it to '%s' if the same numbers are meant%s",
           ice_deck_mesh_name(deck), key, info->name, info->key, info->name,
           info->allows_auto ? ", or to 'auto' to convert them" : "");
}

ice_status ice_stored_laws_check(const ice_deck *deck, const ice_mesh *mesh, bool may_slide,
                                 ice_error *err) {
  check_field(deck, mesh, ICE_FIELD_GLEN_HARDNESS, err);
  for (ice_field_id id = 0; id < ICE_FIELDS && may_slide; id++)
    if (ice_field_table[id].quantity == ICE_UNIT_LAW_CONSTANT &&
        !ice_field_is_idle(&deck->physics, id))
      check_field(deck, mesh, id, err);
  return err->status;
}
