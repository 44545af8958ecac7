#include "forcing/forcing.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "setup/formula.h"
#include "state/transfer.h"

static void add_task(ice_forcing *forcing, const ice_forcing_task *task) {
  forcing->tasks = ice_resize(forcing->tasks, forcing->n_tasks + 1, sizeof *task);
  forcing->tasks[forcing->n_tasks++] = *task;
}

static void *take_over(ice_forcing *forcing, void *array) {
  forcing->arrays =
      (void **)ice_resize((void *)forcing->arrays, forcing->n_arrays + 1, sizeof array);
  return forcing->arrays[forcing->n_arrays++] = array;
}

static double *live_values(const ice_forcing *forcing, ice_field_id id) {
  return ice_sheet_values(forcing->system->sheet, id);
}

/* Each datum of a field has a weight of its own, so that two cannot trade places unnoticed. */
static double signature_of(const ice_forcing *forcing, int variable, const ice_condition *condition,
                           ice_checksum checksum) {
  const char *name = condition ? condition->name
                     : variable >= ICE_VARIABLE_RASTER
                         ? forcing->problem->deck.rasters[variable - ICE_VARIABLE_RASTER].key
                         : "";
  return (1 + ice_hash_fraction(ice_hash_text(name))) * ice_signature(checksum);
}

/* Without `values`, the buffer gets its own. Returns where they are. */
static double *add_buffer(ice_forcing *forcing, ice_field_id id, ice_series_buffer buffer) {
  buffer.location = forcing->dependencies->location[id];
  if (!buffer.values)
    buffer.values = take_over(
        forcing, ice_system_array(forcing->system,
                                  ice_domain_count(forcing->system->domain, buffer.location),
                                  sizeof(double)));
  add_task(forcing, &(ice_forcing_task){id, .buffer = buffer});
  return buffer.values;
}

/* Where the processor finds what the host has bound for the start. Time and velocity are filled in
 * at each use. */
static ice_input input_for(ice_forcing *forcing, ice_field_id id, const ice_condition *condition,
                           const ice_source *source, ice_input input) {
  const ice_dependencies *dependencies = forcing->dependencies;
  const int variable = input.variable;
  const ice_field_id field = variable - ICE_VARIABLE_FIELD;
  const bool is_field = variable >= ICE_VARIABLE_FIELD && variable < ICE_VARIABLE_RASTER;
  if (is_field && ice_sees_change(dependencies, id, field)) {
    input.values = live_values(forcing, field);
    input.stride = ice_field_is_velocity(field) ? 2 : 1;
    input.from_corners = dependencies->location[field] != dependencies->location[id];
    return input;
  }
  ice_series_buffer buffer = {.variable = variable};
  if (source->kind == ICE_SOURCE_FILE)
    buffer = (ice_series_buffer){ice_series_of_source(forcing->problem, source),
                                 (int)id - ICE_FIELD_FIXED_VX, .condition = condition};
  else if (variable >= ICE_VARIABLE_RASTER || (is_field && field == id && !condition))
    buffer.series = ice_series_of_variable(forcing->problem, variable);
  if (buffer.series.count > 1) {
    input.values = add_buffer(forcing, id, buffer);
    return input;
  }
  const ice_field slab = {dependencies->location[id], input.uniform, (double *)input.values};
  if (slab.values)
    input.values = take_over(forcing, ice_import_new(forcing->system, slab, slab.location));
  /* The problem's fingerprint has the other fields. An expression may hide these at the start. */
  if (variable >= ICE_VARIABLE_RASTER || (is_field && field == id))
    forcing->steady_signatures[id] += signature_of(
        forcing, variable, NULL, ice_checksum_of(&forcing->problem->mesh, slab, false));
  return input;
}

static const bool *upload_marks(ice_forcing *forcing, ice_node_list list) {
  const ice_domain *domain = forcing->system->domain;
  bool *slab = ice_alloc(forcing->problem->mesh.nodes.count, sizeof *slab);
  for (int64_t i = 0; i < list.count; i++) slab[list.at[i]] = true;
  bool *marks = ice_domain_read(domain, ICE_AT_NODES, slab, sizeof *slab);
  const bool *copy =
      take_over(forcing, ice_system_upload(forcing->system, marks, domain->n_nodes, sizeof *marks));
  free(marks);
  free(slab);
  return copy;
}

/* Of the field's own expression, or with a condition, of the value on that boundary. */
static ice_status add_evaluation(ice_forcing *forcing, ice_field_id id,
                                 const ice_condition *condition, const ice_source *source,
                                 ice_error *err) {
  const ice_field_info *info = &ice_field_table[id];
  ice_mesh mesh = forcing->problem->mesh;
  ice_node_list list = {0};
  if (condition)
    list = ice_boundary_nodes(ice_mesh_boundary(&mesh, condition->name), mesh.nodes);
  else if (ice_source_reads(source, id))
    mesh.fields[id] = mesh.originals[id];
  const ice_places places = {&mesh, forcing->dependencies->location[id], .only = list.at,
                             .count = list.count};

  const double largest = ice_mesh_range(&mesh, &forcing->problem->mesh.fields[id]).most;
  ice_formula formula;
  if (!ice_formula_bind(&formula, source, info->quantity, &places, &forcing->problem->deck, err)) {
    ice_forcing_task task = {
        id, .program = &source->program, .condition = condition,
        .evaluation = {formula.bound, condition ? upload_marks(forcing, list) : NULL,
                       live_values(forcing, id), ice_value_check_for(info->rule),
                       ice_field_rounding(info->quantity, largest)}};
    ice_bound_program *bound = &task.evaluation.bound;
    bound->program.code =
        take_over(forcing, ice_system_upload(forcing->system, bound->program.code,
                                             bound->program.length, sizeof(ice_instruction)));
    for (int i = 0; i < bound->n_inputs; i++)
      bound->inputs[i] = input_for(forcing, id, condition, source, bound->inputs[i]);
    task.evaluation.check.allows_nan &= !condition;
    task.evaluation.check.code = 1 + forcing->n_tasks;
    add_task(forcing, &task);
  }
  ice_formula_free(&formula);
  free(list.at);
  return err->status;
}

static ice_status add_field(ice_forcing *forcing, ice_field_id id, ice_error *err) {
  const ice_deck *deck = &forcing->problem->deck;
  const int variable = ICE_VARIABLE_FIELD + (int)id;
  const ice_series series = ice_series_of_variable(forcing->problem, variable);
  if (deck->fields[id].kind == ICE_SOURCE_EXPRESSION)
    add_evaluation(forcing, id, NULL, &deck->fields[id], err);
  else if (series.count > 1)
    add_buffer(forcing, id,
               (ice_series_buffer){series, variable, .values = live_values(forcing, id)});
  const ice_source *source = NULL;
  for (int i = 1; !err->status && (source = ice_source_setting(deck, id, i)); i++)
    if (source->kind != ICE_SOURCE_NONE)
      add_evaluation(forcing, id, &deck->conditions[i - 1], source, err);
  return err->status;
}

ice_status ice_forcing_create(ice_forcing *forcing, const ice_problem *problem,
                              const ice_dependencies *dependencies, const ice_system *system,
                              ice_error *err) {
  *forcing = (ice_forcing){problem, dependencies, .system = system};
  for (int i = 0; i < dependencies->n_forced && !err->status; i++)
    add_field(forcing, dependencies->forced[i], err);
  return err->status;
}

void ice_forcing_free(ice_forcing *forcing) {
  for (int i = 0; i < forcing->n_tasks; i++)
    ice_series_buffer_free(&forcing->tasks[i].buffer, forcing->system);
  for (int i = 0; i < forcing->n_arrays; i++)
    ice_system_release(forcing->system, forcing->arrays[i]);
  free(forcing->tasks);
  free((void *)forcing->arrays);
  *forcing = (ice_forcing){0};
}

void ice_forcing_bind_moment(const ice_forcing *forcing, ice_evaluation *job, double elapsed,
                             const ice_vec2 *velocity) {
  for (ice_input *input = job->bound.inputs; input < job->bound.inputs + job->bound.n_inputs;
       input++) {
    if (input->variable == ICE_VARIABLE_T)
      input->uniform = forcing->problem->deck.time.start + elapsed;
    if (input->stride == 2)
      input->values =
          ice_component(velocity, input->variable - ICE_VARIABLE_FIELD - ICE_FIELD_VX).values;
  }
  job->bound.triangles = forcing->system->sheet->triangles;
  job->check.signals = forcing->system->sheet->signals;
}

/* A prediction may overshoot what a field allows. The value before it then stays, and nobody hears.
 */
static void evaluate(const ice_forcing *forcing, ice_forcing_task *task, double elapsed,
                     const ice_vec2 *velocity, bool is_prediction) {
  ice_forcing_bind_moment(forcing, &task->evaluation, elapsed, velocity);
  task->evaluation.check.is_silent = is_prediction;
  ICE_EACH(forcing->system, evaluate_at, &task->evaluation,
           ice_domain_count(forcing->system->domain, forcing->dependencies->location[task->id]));
  task->evaluation.check.is_silent = false;
}

const ice_evaluation *ice_forcing_expression(ice_forcing *forcing, ice_field_id id, double elapsed,
                                             const ice_vec2 *velocity) {
  for (ice_forcing_task *task = forcing->tasks; task < forcing->tasks + forcing->n_tasks; task++) {
    if (task->id != id || task->buffer.series.count) continue;
    ice_forcing_bind_moment(forcing, &task->evaluation, elapsed, velocity);
    return &task->evaluation;
  }
  return NULL;
}

static bool is_due(const ice_dependencies *dependencies, ice_field_id id, ice_forcing_round round) {
  switch (round) {
  case ICE_BEFORE_GEOMETRY: return ice_field_shapes_state(id);
  case ICE_AFTER_GEOMETRY: return !ice_field_shapes_state(id);
  case ICE_BETWEEN_SOLVES: return !ice_field_shapes_state(id) && dependencies->feeds_steps[id];
  case ICE_IN_MID_STEP: return ice_changes_in_mid_step(dependencies, id);
  default:
    return dependencies->follows_ice[id] && dependencies->feeds_sources[id] &&
           !ice_field_shapes_state(id);
  }
}

ice_status ice_forcing_apply(ice_forcing *forcing, ice_forcing_round round, double elapsed,
                             const ice_vec2 *velocity, ice_error *err) {
  for (int i = 0; i < forcing->n_tasks && !err->status; i++) {
    ice_forcing_task *task = &forcing->tasks[i];
    if (!is_due(forcing->dependencies, task->id, round)) continue;
    if (task->buffer.series.count)
      ice_series_buffer_seek(&task->buffer, forcing->problem, forcing->system, elapsed, err);
    else
      evaluate(forcing, task, elapsed, velocity, round == ICE_ON_PREDICTION);
  }
  return err->status;
}

ice_status ice_forcing_refuse(const ice_forcing *forcing, int code, const char *moment,
                              ice_error *err) {
  const ice_forcing_task *task = &forcing->tasks[code - 1];
  const char *key = ice_field_table[task->id].key;
  const double least = task->evaluation.check.least;
  char *name = task->condition
                   ? ice_text_format("boundaries.%s%s", task->condition->name, strchr(key, '.'))
                   : ice_text_copy(key);
  ice_fail(err, ICE_BAD_INPUT,
           "%s: %s is no longer finite%s everywhere; bound its expression, with max() "
           "for example",
           moment, name,
           least > 0    ? " and positive"
           : least == 0 ? " and at least 0"
                        : "");
  free(name);
  return err->status;
}

double ice_forcing_signature(ice_forcing *forcing, ice_field_id id, double elapsed,
                             ice_error *err) {
  double signature = forcing->steady_signatures[id];
  for (ice_forcing_task *task = forcing->tasks; task < forcing->tasks + forcing->n_tasks; task++) {
    ice_series_buffer *buffer = &task->buffer;
    if (task->id == id && buffer->series.count)
      signature += signature_of(forcing, buffer->variable, buffer->condition,
                                ice_series_buffer_checksum(buffer, forcing->problem, elapsed, err));
  }
  return signature;
}

/* A raster counts by its name, since its number depends on the order of the definitions. */
static uint64_t hash_instruction(uint64_t hash, const ice_source *source,
                                 const ice_instruction *step) {
  const bool is_raster = step->operation == ICE_OP_VARIABLE &&
                         step->operand >= ICE_VARIABLE_RASTER && step->operand < ICE_VARIABLES;
  const uint64_t operand =
      is_raster ? ice_hash_text(source->rasters[step->operand - ICE_VARIABLE_RASTER].key)
                : (uint64_t)step->operand;
  return ice_hash_real(ice_hash(ice_hash(hash, step->operation), operand), step->number);
}

uint64_t ice_forcing_fingerprint(const ice_forcing *forcing) {
  uint64_t sum = 0;
  for (int k = 0; k < forcing->dependencies->n_forced; k++) {
    const ice_field_id id = forcing->dependencies->forced[k];
    uint64_t hash = ice_hash_text(ice_field_table[id].name);
    const ice_source *source = NULL;
    for (int i = 0; (source = ice_source_setting(&forcing->problem->deck, id, i)); i++)
      for (const ice_instruction *step = source->program.code;
           step && step < source->program.code + source->program.length; step++)
        hash = hash_instruction(hash, source, step);
    sum += hash;
  }
  return sum;
}
