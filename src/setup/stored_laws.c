#include "setup/stored_laws.h"

#include "deck/stored.h"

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
  bool differs = false;
#pragma omp parallel for reduction(|| : differs)
  for (ice_global f = 0; f < mesh->faces.count; f++)
    differs = differs || fabs(ice_field_at(a, f) - ice_field_at(b, f)) > SAME;
  return ice_comm_any(mesh->comm, differs);
}

/* The key that changes the unit of a law's constant, or NULL. */
static const char *unit_change(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id) {
  const ice_field_id m = ice_constant_exponent(id), r = ICE_FIELD_PRESSURE_EXPONENT;
  if (differ(mesh, stored_exponent(deck, mesh, m), &mesh->fields[m])) return ice_field_table[m].key;
  const ice_friction_info *stored_law = &ice_friction_table[ice_stored_friction_law(deck)];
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
           "exponents; give %s for the new ones, or set it to '%s' if the same numbers are meant",
           ice_deck_mesh_name(deck), key, info->name, info->key, info->name);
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
