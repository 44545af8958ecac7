#include "forcing/dependencies.h"

#include "base/log.h"
#include "setup/formula.h"
#include "setup/series.h"

const ice_source *ice_source_setting(const ice_deck *deck, ice_field_id id, int index) {
  if (index == 0) return &deck->fields[id];
  const bool has_boundaries = id >= ICE_FIXED_VX && id <= ICE_FIXED_THICKNESS;
  return has_boundaries && index <= deck->n_conditions
             ? &deck->conditions[index - 1].fixed[id - ICE_FIXED_VX]
             : NULL;
}

static bool reads_t(const ice_source *source) {
  return source->program.variables >> ICE_VARIABLE_T & 1;
}

typedef struct {
  ice_changes *changes;
  const ice_problem *problem;
  bool visited[ICE_FIELDS];
} search;

static void visit(search *s, ice_field_id id) {
  if (s->visited[id]) return;
  s->visited[id] = true;
  ice_changes *changes = s->changes;
  const ice_problem *problem = s->problem;
  bool by_time = false, by_state = false, reads_faces = false;
  const ice_source *source = NULL;
  for (int i = 0; (source = ice_source_setting(&problem->deck, id, i)); i++) {
    by_time |= ice_source_follows_time(problem, source);
    changes->reads_t |= reads_t(source);
    for (ice_field_id input = 0; input < ICE_FIELDS; input++) {
      if (!ice_source_reads(source, input)) continue;
      visit(s, input);
      if (!ice_sees_change(changes, id, input)) continue;
      by_state = true;
      by_time |= changes->follows_time[input];
      reads_faces |= changes->location[input] == ICE_AT_FACES;
    }
  }
  if (!by_time && !by_state) return;
  const ice_location needed_at = ice_field_table[id].needed_at;
  const bool at_faces = reads_faces || problem->mesh.fields[id].location == ICE_AT_FACES ||
                        ice_series_is_at_faces(problem, id);
  changes->location[id] = needed_at ? needed_at : at_faces ? ICE_AT_FACES : ICE_AT_NODES;
  changes->varies[id] = true;
  changes->follows_time[id] = by_time;
  changes->forced[changes->n_forced++] = id;
}

/* Readers come after what they read, so one pass backwards finds all that a source needs. */
static ice_status trace_inputs(ice_changes *changes, const ice_deck *deck, ice_error *err) {
  for (int k = changes->n_forced - 1; k >= 0; k--) {
    const ice_field_id id = changes->forced[k];
    changes->feeds_sources[id] |= ice_field_is_source(id);
    const ice_source *source = NULL;
    for (int i = 0; (source = ice_source_setting(deck, id, i)); i++)
      for (ice_field_id input = 0; input < ICE_FIELDS; input++) {
        if (!ice_source_reads(source, input) || !ice_sees_change(changes, id, input)) continue;
        changes->feeds_sources[input] |= changes->feeds_sources[id];
        if (changes->location[id] == ICE_AT_NODES && changes->location[input] == ICE_AT_FACES)
          ice_fail(err, ICE_BAD_INPUT,
                   "%s: %s is needed at the vertices, but reads %s, which changes on the "
                   "triangles; put what that is made of under define, and read it from there",
                   source->origin, ice_field_table[id].key, ice_field_table[input].name);
      }
  }
  return err->status;
}

static void visit_all(ice_changes *changes, const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  *changes = (ice_changes){0};
  search s = {changes, problem, .visited[ICE_ICE_LEVELSET] = true};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!ice_field_is_state(id) || id == ICE_ICE_LEVELSET) continue;
    s.visited[id] = true;
    changes->varies[id] = id != ICE_OCEAN_LEVELSET || deck->grounding_line_moves;
    changes->location[id] = ICE_AT_NODES;
  }
  changes->follows_time[ICE_VX] = changes->follows_time[ICE_VY] = true;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) visit(&s, id);
}

void ice_changes_mark_forced(ice_problem *problem) {
  ice_deck *deck = &problem->deck;
  ice_changes changes;
  visit_all(&changes, problem);
  for (int k = 0; k < changes.n_forced; k++) {
    const ice_field_id id = changes.forced[k];
    /* A law that a single solve works out from the ice is a calibration, and stays as it is. */
    if (!deck->time.evolves && !ice_field_is_source(id) && id != ICE_EFFECTIVE_PRESSURE) continue;
    const bool is_in_mesh = deck->fields[id].kind != ICE_SOURCE_FILE &&
                            ice_series_of_variable(problem, ICE_VARIABLE_FIELD + (int)id).count > 1;
    deck->forced_by[id] = is_in_mesh ? ICE_FORCED_BY_MESH : ICE_FORCED_BY_DECK;
  }
}

ice_status ice_changes_find(ice_changes *changes, const ice_problem *problem, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  visit_all(changes, problem);
  if (deck->grounding_line_moves && problem->mesh.fields[ICE_BED].location == ICE_ABSENT)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: geometry.bed is missing, without which a run in time cannot tell where "
                    "ice grounds; give it, or set grounding_line.moves to off",
                    deck->path);
  const ice_source *mask = &deck->fields[ICE_ICE_LEVELSET];
  if (reads_t(mask))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: geometry.ice_levelset reads t, but the front that it sets is fixed; to "
                    "move a front, melt the ice beyond it",
                    mask->origin);
  if (ice_source_follows_time(problem, mask) || ice_series_is_dated(problem, ICE_ICE_LEVELSET))
    ice_warn("%s: geometry.ice_levelset reads a series, but the front stays where that puts it at "
             "the start",
             deck->path);
  return trace_inputs(changes, deck, err);
}
