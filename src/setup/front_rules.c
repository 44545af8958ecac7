#include "setup/front_rules.h"

#include "base/log.h"
#include "fields/expression.h"
#include "physics/calving.h"
#include "setup/geometry.h"

const ice_location ICE_NONE_SET[ICE_FIELDS] = {0};

static bool is_in_use(const ice_mesh *mesh, const ice_location set_at[ICE_FIELDS],
                      ice_field_id id) {
  return mesh->fields[id].location || set_at[id];
}

ice_front_rules ice_front_rules_of(const ice_deck *deck, const ice_mesh *mesh,
                                   const ice_location set_at[ICE_FIELDS]) {
  const ice_field_id level = ICE_FIELD_ICE_LEVELSET;
  const bool is_stored = mesh->fields[level].location && !mesh->derived[level];
  const ice_calving_law law = deck->physics.calving_law;
  const bool law_cuts = ice_calving_form_of(law) == ICE_CALVES_BY_CRITERION;
  const bool has_rate = (law != ICE_GIVEN_RATE && !law_cuts) ||
                        is_in_use(mesh, set_at, ICE_FIELD_CALVING_RATE) ||
                        is_in_use(mesh, set_at, ICE_FIELD_FRONTAL_MELT);
  const bool has_criteria = law_cuts || is_in_use(mesh, set_at, ICE_FIELD_CALVING_THICKNESS) ||
                            is_in_use(mesh, set_at, ICE_FIELD_FLOTATION_FRACTION) ||
                            is_in_use(mesh, set_at, ICE_FIELD_CALVING_MASK);
  ice_front_rules rules = {.as_issm = is_stored && deck->front_rule == ICE_FRONT_AT_LEVELSET,
                           .is_given = is_stored || set_at[level]};
  rules.follows_time = deck->time.evolves && !set_at[level] &&
                       deck->fields[level].program.variables >> ICE_VARIABLE_T & 1;
  const bool may_move = deck->front.moves == ICE_SWITCH_AUTO
                            ? !rules.is_given || has_rate || has_criteria
                            : deck->front.moves == ICE_SWITCH_ON;
  rules.moves = may_move && deck->time.evolves;
  rules.cuts_triangles = deck->front.elements == ICE_ELEMENTS_AUTO
                             ? !rules.as_issm
                             : deck->front.elements == ICE_ELEMENTS_CUT;
  rules.has_rate = rules.moves && has_rate;
  rules.has_criteria = rules.moves && has_criteria;
  return rules;
}

void ice_front_take_as_limit(const ice_deck *deck, ice_mesh *mesh, bool has_moved) {
  const ice_front_rules rules = ice_front_rules_of(deck, mesh, ICE_NONE_SET);
  const ice_field *fields = mesh->fields;
  if (!deck->time.evolves || deck->front.moves != ICE_SWITCH_AUTO || rules.moves ||
      rules.follows_time || rules.as_issm || !fields[ICE_FIELD_BED].location)
    return;
  const double thinnest = ice_thinnest_flowing(ice_mesh_span(mesh));
  bool has_open_sea = has_moved, limits_land = false;
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    const bool is_sea =
        ice_field_at(&fields[ICE_FIELD_BED], v) < ice_field_at(&fields[ICE_FIELD_SEA_LEVEL], v);
    const bool is_within = ice_node_is_within_front(fields, v);
    has_open_sea |= is_sea && is_within && ice_field_at(&fields[ICE_FIELD_THICKNESS], v) < thinnest;
    limits_land |= !is_sea && !is_within;
  }
  if (!ice_comm_any(mesh->comm, has_open_sea) || ice_comm_any(mesh->comm, limits_land)) return;
  double *mask = ice_mesh_new_field(mesh, ICE_FIELD_CALVING_MASK, ICE_AT_NODES);
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    mask[v] = ice_field_at(&fields[ICE_FIELD_ICE_LEVELSET], v);
  mesh->derived[ICE_FIELD_CALVING_MASK] = true;
}

/* One deck may serve several laws. If nothing names the law, it has been forgotten. */
static void check_constant(const ice_deck *deck, const ice_log *log, const char *key,
                           ice_error *err) {
  if (ice_deck_sets(deck, "calving.law") || deck->physics.calving_law != ICE_GIVEN_RATE)
    ice_warn(log,
             "%s: %s has no effect with this calving.law; remove it, or choose a law that uses it",
             deck->path, key);
  else
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s has no effect without a law; set calving.law, or remove it", deck->path, key);
}

ice_status ice_front_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err) {
  const ice_source *source = NULL;
  for (int i = 0; (source = ice_deck_source(deck, i)); i++)
    if (source->program.variables >> ICE_FRONT_COSINE && i != ICE_FIELD_CALVING_RATE)
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: only calving.rate is evaluated on the front, and can read normal_speed; "
                      "use speed here",
                      source->origin);
  for (ice_field_id id = 0; id < ICE_FIELDS && !err->status; id++)
    if (ice_calving_ignores(deck->physics.calving_law, id) &&
        ice_deck_sets(deck, ice_field_table[id].key))
      check_constant(deck, mesh->comm->log, ice_field_table[id].key, err);
  source = &deck->fields[ICE_FIELD_CALVING_RATE];
  if (source->kind == ICE_SOURCE_NUMBER && source->number < 0)
    ice_fail(
        err, ICE_BAD_INPUT,
        "%s: calving.rate is negative; give the rate at which the front retreats through the ice",
        source->origin);
  const ice_front_rules rules = ice_front_rules_of(deck, mesh, ICE_NONE_SET);
  if (rules.follows_time && rules.moves)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: geometry.ice_levelset reads t, but a front that moves by itself only starts from "
             "it; give it as calving.mask, or set front.moves to off",
             deck->fields[ICE_FIELD_ICE_LEVELSET].origin);
  if (!err->status && deck->time.evolves && !rules.moves &&
      (ice_deck_sets(deck, "calving") || ice_deck_sets(deck, "forcing.frontal_melt")) &&
      deck->front.moves == ICE_SWITCH_OFF)
    ice_warn(mesh->comm->log,
             "%s: calving and frontal melt have no effect, since front.moves is off", deck->path);
  return err->status;
}
