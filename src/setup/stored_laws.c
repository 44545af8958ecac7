#include "setup/stored_laws.h"

#include "deck/stored.h"
#include "physics/friction.h"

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

static bool changes(const ice_deck *deck, const ice_mesh *mesh, ice_field_id exponent) {
  return differ(mesh, stored_exponent(deck, mesh, exponent), &mesh->fields[exponent]);
}

/* The key that changes the coefficient's power of pressure, or NULL. */
static const char *pressure_change(const ice_deck *deck, const ice_mesh *mesh) {
  const ice_field_id r = ICE_FIELD_PRESSURE_EXPONENT;
  const ice_field none = ice_field_uniform(0);
  const bool had = ice_friction_needs(ice_stored_friction_law(deck), r);
  const bool has = ice_friction_needs(deck->physics.friction_law, r);
  if (!differ(mesh, had ? stored_exponent(deck, mesh, r) : &none, has ? &mesh->fields[r] : &none))
    return NULL;
  return had == has ? ice_field_table[r].key : "friction.law";
}

/* The key that changes the unit of a field, or NULL. */
static const char *unit_change(const ice_deck *deck, const ice_mesh *mesh, ice_field_id id) {
  const ice_field_id exponent =
      id == ICE_FIELD_GLEN_HARDNESS ? ICE_FIELD_GLEN_EXPONENT : ICE_FIELD_FRICTION_EXPONENT;
  if (changes(deck, mesh, exponent)) return ice_field_table[exponent].key;
  return id == ICE_FIELD_FRICTION_COEFFICIENT ? pressure_change(deck, mesh) : NULL;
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
           deck->mesh.file, key, info->name, info->key, info->name);
}

ice_status ice_stored_laws_check(const ice_deck *deck, const ice_mesh *mesh, bool may_slide,
                                 ice_error *err) {
  static const ice_field_id of_friction[] = {ICE_FIELD_FRICTION_COEFFICIENT,
                                             ICE_FIELD_THRESHOLD_FACTOR};
  check_field(deck, mesh, ICE_FIELD_GLEN_HARDNESS, err);
  for (int i = 0; i < ICE_COUNT(of_friction) && may_slide; i++)
    if (ice_friction_needs(deck->physics.friction_law, of_friction[i]))
      check_field(deck, mesh, of_friction[i], err);
  return err->status;
}
