#include "model/doubts.h"

#include "base/log.h"
#include "base/text.h"
#include "model/fields.h"
#include "model/formula.h"
#include "model/geometry.h"
#include "model/series.h"
#include "physics/glacier.h"

#include <stdlib.h>

static void warn_of_geometry(const ice_deck *deck, const ice_mesh *mesh) {
  const ice_field *fields = mesh->fields;
  /* A stored level set overrules the bed, and a grounding line that moves overrules the base. */
  const bool bed_counts = fields[ICE_BED].location != ICE_ABSENT &&
                          mesh->derived[ICE_OCEAN_LEVELSET] &&
                          !(deck->time.evolves && deck->grounding_line_moves);
  double thickest = -1, mismatch = 0, sunk = 0, raised = 0; /* [m] */
#pragma omp parallel for reduction(max : thickest, mismatch, sunk, raised)
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    if (!ice_node_has_ice(fields, v)) continue;
    const double thickness = ice_field_at(&fields[ICE_THICKNESS], v);
    const double base = ice_field_at(&fields[ICE_BASE], v);
    thickest = fmax(thickest, thickness);
    mismatch = fmax(mismatch, fabs(ice_field_at(&fields[ICE_SURFACE], v) - base - thickness));
    if (!bed_counts) continue;
    const double gap = base - ice_field_at(&fields[ICE_BED], v);
    sunk = fmax(sunk, -gap);
    if (ice_field_at(&fields[ICE_OCEAN_LEVELSET], v) > 0) raised = fmax(raised, gap);
  }
  ice_comm_max_real(mesh->comm, &thickest, 1);
  ice_comm_max_real(mesh->comm, &mismatch, 1);
  ice_comm_max_real(mesh->comm, &sunk, 1);
  ice_comm_max_real(mesh->comm, &raised, 1);
  const ice_range x = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->x});
  const ice_range y = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->y});
  const double span = fmax(x.most - x.least, y.most - y.least);

  const bool may_grow = deck->time.evolves && fields[ICE_ICE_LEVELSET].location == ICE_ABSENT;
  if (thickest < 0 && !may_grow)
    ice_warn("%s: there is no ice, since %s", deck->path,
             fields[ICE_ICE_LEVELSET].location == ICE_ABSENT
                 ? "the thickness is 0 everywhere"
                 : "geometry.ice_levelset is nowhere negative");
  if (thickest > span)
    ice_warn("%s: the ice is up to %g m thick, but the mesh spans only %g m; x and y are in metres "
             "unless they carry a unit",
             deck->path, thickest, span);
  if (mismatch > ICE_SURVEY_PRECISION)
    ice_warn("%s: surface less base differs from thickness by up to %.3g m, and all three are used "
             "as given; set geometry.surface or geometry.base to auto to have it derived",
             deck->path, mismatch);
  if (fmax(sunk, raised) > ICE_SURVEY_PRECISION)
    ice_warn(
        "%s: the base of %s ice lies up to %.3g m %s the bed, and both are used as they are; set "
        "geometry.base and geometry.surface to auto to rest the ice on the bed",
        deck->path, sunk > raised ? "the" : "grounded", fmax(sunk, raised),
        sunk > raised ? "below" : "above");
}

/* Whatever n is, real ice bears tens of kPa at a usual strain rate. A softness A in place of B, or
 * a B in MPa or years, misses that by orders of magnitude. */
static void warn_of_hardness(const ice_deck *deck, const ice_mesh *mesh) {
  const double usual_strain_rate = 1e-10, least_stress = 1e3; /* [s^-1], [Pa] */
  const double hardness = ice_mesh_range(mesh, &mesh->fields[ICE_GLEN_HARDNESS]).most;
  const double n = ice_mesh_range(mesh, &mesh->fields[ICE_GLEN_EXPONENT]).most;
  if (hardness * pow(usual_strain_rate, 1 / n) < least_stress)
    ice_warn("%s: rheology.hardness is at most %g, which with n = %g is far softer than ice; it is "
             "B = A^(-1/n), in Pa s^(1/n) unless it carries a unit",
             deck->path, hardness, n);
}

static bool some_expression_reads(const ice_deck *deck, ice_field_id id) {
  for (ice_field_id other = 0; other < ICE_FIELDS; other++)
    if (other != id && ice_source_reads(&deck->fields[other], id)) return true;
  return false;
}

static void warn_of_idle_key(const ice_deck *deck, const char *key) {
  if (ice_deck_sets(deck, key))
    ice_warn("%s: %s has no effect with this friction.law; remove it, or choose a law that uses it",
             deck->path, key);
}

static void warn_of_friction(const ice_deck *deck, const ice_mesh *mesh) {
  const double m = ice_mesh_range(mesh, &mesh->fields[ICE_FRICTION_EXPONENT]).most;
  if (m < 1)
    ice_warn("%s: friction.exponent is %g, but basal stress goes with the speed to the power of "
             "its inverse; did you mean %g?",
             deck->path, m, 1 / m);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_is_idle(&deck->physics, id) && !some_expression_reads(deck, id))
      warn_of_idle_key(deck, ice_field_table[id].key);
  if (!ice_field_is_idle(&deck->physics, ICE_EFFECTIVE_PRESSURE)) return;
  warn_of_idle_key(deck, "friction.water_pressure");
  warn_of_idle_key(deck, "friction.pressure_limit");
}

/* The velocities of a stored condition are kept in fixed_vx and fixed_vy, and nowhere else. */
static void warn_of_lost_conditions(const ice_deck *deck) {
  for (ice_field_id id = ICE_FIXED_VX; id <= ICE_FIXED_VY; id++) {
    const ice_source *source = &deck->fields[id];
    if (source->kind == ICE_SOURCE_NONE || ice_source_reads(source, id)) continue;
    for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
      if (c->inherited && c->type == ICE_VELOCITY)
        ice_warn("%s: %s also replaces what the mesh file prescribes on the boundary %s; to keep "
                 "that, give the boundary again, or read %s in the expression",
                 deck->path, ice_field_table[id].key, c->name, ice_field_table[id].name);
  }
}

static void warn_of_empty_boundaries(const ice_deck *deck, const ice_mesh *mesh) {
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++)
    if (!c->inherited && ice_mesh_boundary(mesh, c->name)->count == 0)
      ice_warn("%s: the mesh's boundary %s has no edges, so its condition has no effect; check how "
               "they were chosen",
               deck->path, c->name);
}

static bool depends_on_time(const ice_problem *problem) {
  const ice_source *source = NULL;
  for (int i = 0; (source = ice_deck_source(&problem->deck, i)); i++)
    if (source->program.variables >> ICE_VARIABLE_T & 1 ||
        ice_series_of_source(problem, source).count > 1)
      return true;
  return false;
}

static void list_if_set(char **list, const ice_deck *deck, const char *key) {
  if (ice_deck_sets(deck, key)) ice_text_list(list, key);
}

static void warn_of_missing_end(const ice_problem *problem) {
  static const char *const keys[] = {"time.max_step", "time.min_thickness", "output.every",
                                     "output.times"};
  const ice_deck *deck = &problem->deck;
  if (deck->time.evolves || problem->keeps_forcing) return;
  char *idle = NULL;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (ice_field_is_source(id) && !some_expression_reads(deck, id))
      list_if_set(&idle, deck, ice_field_table[id].key);
  if (!depends_on_time(problem)) list_if_set(&idle, deck, "time.start");
  for (int i = 0; i < ICE_COUNT(keys); i++) list_if_set(&idle, deck, keys[i]);
  if (idle)
    ice_warn("%s: without time.end there is only one velocity solve, which makes no use of %s; add "
             "time.end to let the ice evolve",
             deck->path, idle);
  free(idle);
}

static void warn_of_missing_start(const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  const double stored = problem->stored_year;
  if (deck->time.evolves && !ice_deck_sets(deck, "time.start") && stored != 0 &&
      stored * deck->year < deck->time.end)
    ice_warn("%s: the run starts in year 0, though its mesh holds the state of year %.10g; set "
             "time.start to the one that you mean",
             deck->path, stored);
}

void ice_warn_of_doubts(const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  const ice_mesh *mesh = &problem->mesh;
  if (problem->outdated) /* it may be that field which was edited */
    ice_warn(
        "%s: %s is marked as derived but does not follow from the other fields, so it is worked "
        "out anew; to keep it as it is, delete its attribute 'derived'",
        deck->mesh.file, problem->outdated);
  warn_of_geometry(deck, mesh);
  warn_of_hardness(deck, mesh);
  warn_of_friction(deck, mesh);
  warn_of_lost_conditions(deck);
  warn_of_empty_boundaries(deck, mesh);
  warn_of_missing_end(problem);
  warn_of_missing_start(problem);
  const char *idle = ice_deck_idle_definition(deck);
  if (idle)
    ice_warn("%s: no expression uses define.%s, so setting it has no effect; check its spelling",
             deck->path, idle);
}
