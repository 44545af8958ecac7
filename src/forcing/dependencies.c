#include "forcing/dependencies.h"

#include "base/log.h"
#include "setup/formula.h"
#include "setup/series.h"

const ice_source *ice_source_setting(const ice_deck *deck, ice_field_id id, int index) {
  if (index == 0) return &deck->fields[id];
  const bool has_boundaries = id >= ICE_FIELD_FIXED_VX && id <= ICE_FIELD_FIXED_THICKNESS;
  return has_boundaries && index <= deck->n_conditions
             ? &deck->conditions[index - 1].fixed[id - ICE_FIELD_FIXED_VX]
             : NULL;
}

static bool reads_t(const ice_source *source) {
  return source->program.variables >> ICE_VARIABLE_T & 1;
}

typedef struct {
  ice_dependencies *dependencies;
  const ice_problem *problem;
  bool visited[ICE_FIELDS];
} search;

static void visit(search *s, ice_field_id id) {
  if (s->visited[id]) return;
  s->visited[id] = true;
  ice_dependencies *dependencies = s->dependencies;
  const ice_problem *problem = s->problem;
  bool by_time = false, by_state = false, reads_faces = false;
  const ice_source *source = NULL;
  for (int i = 0; (source = ice_source_setting(&problem->deck, id, i)); i++) {
    by_time |= ice_source_follows_time(problem, source);
    dependencies->reads_t |= reads_t(source);
    for (ice_field_id input = 0; input < ICE_FIELDS; input++) {
      if (!ice_source_reads(source, input)) continue;
      visit(s, input);
      if (!ice_sees_change(dependencies, id, input)) continue;
      by_state = true;
      by_time |= dependencies->follows_time[input];
      reads_faces |= dependencies->location[input] == ICE_AT_FACES;
    }
  }
  if (!by_time && !by_state) return;
  const ice_location needed_at = ice_field_table[id].needed_at;
  const bool at_faces = reads_faces || problem->mesh.fields[id].location == ICE_AT_FACES ||
                        ice_series_is_at_faces(problem, id);
  dependencies->location[id] = needed_at ? needed_at : at_faces ? ICE_AT_FACES : ICE_AT_NODES;
  dependencies->varies[id] = true;
  dependencies->follows_time[id] = by_time;
  dependencies->forced[dependencies->n_forced++] = id;
}

/* Readers come after what they read, so one pass backwards finds all that a source needs. */
static ice_status trace_inputs(ice_dependencies *dependencies, const ice_deck *deck,
                               ice_error *err) {
  for (int k = dependencies->n_forced - 1; k >= 0; k--) {
    const ice_field_id id = dependencies->forced[k];
    dependencies->feeds_sources[id] |= ice_field_is_source(id);
    const ice_source *source = NULL;
    for (int i = 0; (source = ice_source_setting(deck, id, i)); i++)
      for (ice_field_id input = 0; input < ICE_FIELDS; input++) {
        if (!ice_source_reads(source, input) || !ice_sees_change(dependencies, id, input)) continue;
        dependencies->feeds_sources[input] |= dependencies->feeds_sources[id];
        if (dependencies->location[id] == ICE_AT_NODES &&
            dependencies->location[input] == ICE_AT_FACES)
          ice_fail(err, ICE_BAD_INPUT,
                   "%s: %s is needed at the vertices, but reads %s, which changes on the "
                   "triangles; put what that is made of under define, and read it from there",
                   source->origin, ice_field_table[id].key, ice_field_table[input].name);
      }
  }
  return err->status;
}

static void visit_all(ice_dependencies *dependencies, const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  *dependencies = (ice_dependencies){0};
  search s = {dependencies, problem, .visited[ICE_FIELD_ICE_LEVELSET] = true};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!ice_field_is_state(id) || id == ICE_FIELD_ICE_LEVELSET) continue;
    s.visited[id] = true;
    dependencies->varies[id] = id != ICE_FIELD_OCEAN_LEVELSET || deck->grounding_line_moves;
    dependencies->location[id] = ICE_AT_NODES;
  }
  dependencies->follows_time[ICE_FIELD_VX] = dependencies->follows_time[ICE_FIELD_VY] = true;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) visit(&s, id);
}

void ice_dependencies_mark_forced(ice_problem *problem) {
  ice_deck *deck = &problem->deck;
  ice_dependencies dependencies;
  visit_all(&dependencies, problem);
  for (int k = 0; k < dependencies.n_forced; k++) {
    const ice_field_id id = dependencies.forced[k];
    /* A law that a single solve works out from the ice is a calibration, and stays as it is. */
    if (!deck->time.evolves && !ice_field_is_source(id) && id != ICE_FIELD_EFFECTIVE_PRESSURE)
      continue;
    const bool is_in_mesh = deck->fields[id].kind != ICE_SOURCE_FILE &&
                            ice_series_of_variable(problem, ICE_VARIABLE_FIELD + (int)id).count > 1;
    deck->forced_by[id] = is_in_mesh ? ICE_FORCED_BY_MESH : ICE_FORCED_BY_DECK;
  }
}

ice_status ice_dependencies_find(ice_dependencies *dependencies, const ice_problem *problem,
                                 ice_error *err) {
  const ice_deck *deck = &problem->deck;
  visit_all(dependencies, problem);
  if (deck->grounding_line_moves && problem->mesh.fields[ICE_FIELD_BED].location == ICE_ABSENT)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: geometry.bed is missing, without which a run in time cannot tell where "
                    "ice grounds; give it, or set grounding_line.moves to off",
                    deck->path);
  const ice_source *mask = &deck->fields[ICE_FIELD_ICE_LEVELSET];
  if (reads_t(mask))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: geometry.ice_levelset reads t, but the front that it sets is fixed; to "
                    "move a front, melt the ice beyond it",
                    mask->origin);
  if (ice_source_follows_time(problem, mask) ||
      ice_series_is_dated(problem, ICE_FIELD_ICE_LEVELSET))
    ice_warn(problem->comm->log,
             "%s: geometry.ice_levelset reads a series, but the front stays where that puts it at "
             "the start",
             deck->path);
  return trace_inputs(dependencies, deck, err);
}
