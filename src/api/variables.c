/* A model's fields, diagnostics and scalars, by their names. */
#include "api/model.h"

#include "base/text.h"
#include "deck/nearest.h"
#include "model/shear.h"
#include "output/diagnostics.h"
#include "output/result.h"

/* Variables are numbered through these tables: the fields, the velocities at levels, the reports of
 * faces, the diagnostics, and last the clock and the solver's counts. */
static const icestream_variable reports[] = {
    [ICE_FACE_VISCOSITY] = {"viscosity", "effective viscosity, 0 without ice", .deck_unit = "Pa s"},
    [ICE_FACE_AREA] = {"area", "area of the face", .deck_unit = "m2"},
    [ICE_FACE_IS_ICE] = {"is_ice", "1 where the face holds ice, else 0", .deck_unit = "1"}};

enum { TIME, YEAR, STEPS, ITERATIONS, LINEAR_ITERATIONS, RESIDUAL, SOLVE_SECONDS, ICEBERG_VOLUME };
static const icestream_variable counts[] = {
    [TIME] = {"time", "model time", .deck_unit = "yr"},
    [YEAR] = {"year", "length of a year", .deck_unit = "s"},
    [STEPS] = {"steps", "time steps so far", .deck_unit = "1"},
    [ITERATIONS] = {"iterations", "Newton steps or sweeps so far", .deck_unit = "1"},
    [LINEAR_ITERATIONS] = {"linear_iterations", "iterations of CG so far", .deck_unit = "1"},
    [RESIDUAL] = {"relative_residual", "residual of the last solve", .deck_unit = "1"},
    [SOLVE_SECONDS] = {"solve_seconds", "wall time of solving and stepping so far",
                       .deck_unit = "s"},
    [ICEBERG_VOLUME] = {"loose_ice_volume", "volume of the icebergs that were removed",
                        .deck_unit = "m3"}};

enum {
  FIRST_LEVEL = ICE_FIELDS,
  FIRST_REPORT = FIRST_LEVEL + ICE_LEVEL_VELOCITIES,
  FIRST_DIAGNOSTIC = FIRST_REPORT + ICE_COUNT(reports),
  FIRST_COUNT = FIRST_DIAGNOSTIC + ICE_DIAGNOSTICS,
  VARIABLES = FIRST_COUNT + ICE_COUNT(counts)
};

const char *icestream_variable_name(int index) {
  if (index < 0 || index >= VARIABLES) return NULL;
  if (index < FIRST_LEVEL) return ice_field_table[index].name;
  if (index < FIRST_REPORT) return ice_level_velocities[index - FIRST_LEVEL].name;
  if (index < FIRST_DIAGNOSTIC) return reports[index - FIRST_REPORT].name;
  return index < FIRST_COUNT ? ice_diagnostics[index - FIRST_DIAGNOSTIC].name
                             : counts[index - FIRST_COUNT].name;
}

/* A field also goes by its key. Returns -1 after a failure. */
static int find(const char *name, ice_error *err) {
  ice_nearest nearest = {0};
  for (int i = 0; i < VARIABLES && name; i++) {
    if (strcmp(icestream_variable_name(i), name) == 0 ||
        (i < ICE_FIELDS && strcmp(ice_field_table[i].key, name) == 0))
      return i;
    ice_nearest_offer(&nearest, name, icestream_variable_name(i));
  }
  ice_fail(err, ICE_BAD_INPUT, "a model has no variable '%.80s'; the nearest is '%s'",
           name ? name : "", nearest.name);
  return -1;
}

static icestream_variable describe_field(const ice_model *model, ice_field_id id) {
  const ice_field_info *info = &ice_field_table[id];
  const ice_location location = ice_model_location(model, id);
  const bool at_faces = location == ICE_AT_FACES || info->needed_at == ICE_AT_FACES;
  const char *unit = ice_deck_unit(info->quantity);
  return (icestream_variable){info->name,
                              info->long_name,
                              unit ? unit : "",
                              ice_deck_unit_factor(info->quantity, model->problem->deck.year),
                              at_faces ? ICESTREAM_FACES : ICESTREAM_NODES,
                              !ice_model_why_unsettable(model, id),
                              location != ICE_ABSENT};
}

static icestream_variable describe(const ice_model *model, int index) {
  if (index < FIRST_LEVEL) return describe_field(model, (ice_field_id)index);
  const double year = model->problem->deck.year;
  if (index < FIRST_REPORT) {
    const ice_field_info *info = &ice_level_velocities[index - FIRST_LEVEL];
    return (icestream_variable){info->name, info->long_name, ice_deck_unit(info->quantity),
                                1 / year,   ICESTREAM_NODES, .has_values = true};
  }
  if (index >= FIRST_DIAGNOSTIC && index < FIRST_COUNT) {
    const int row = index - FIRST_DIAGNOSTIC;
    const ice_diagnostic *info = &ice_diagnostics[row];
    return (icestream_variable){
        info->name,       info->long_name,
        info->units,      row >= ICE_FIRST_FLUX ? ICE_GIGATONNE / year : 1,
        ICESTREAM_SCALAR, .has_values = row < ICE_BUDGET_ERROR || ice_model_evolves(model)};
  }
  icestream_variable variable =
      index < FIRST_COUNT ? reports[index - FIRST_REPORT] : counts[index - FIRST_COUNT];
  variable.deck_unit_in_si = index == FIRST_COUNT + TIME ? year : 1;
  variable.at = index < FIRST_COUNT ? ICESTREAM_FACES : ICESTREAM_SCALAR;
  variable.has_values = true;
  return variable;
}

static ice_status describe_named(const ice_call *call, ice_error *err) {
  const int index = find(call->name, err);
  if (index >= 0 && call->out[0])
    *(icestream_variable *)call->out[0] = describe(&call->handle->instance->model, index);
  return err->status;
}

int icestream_describe(icestream_model *model, const char *name, icestream_variable *variable) {
  return ice_model_call(
      (ice_call){model, describe_named, .name = name, .out = {variable}, .is_local = true});
}

static ice_location location_of(icestream_array array) {
  return array.at == ICESTREAM_FACES ? ICE_AT_FACES : ICE_AT_NODES;
}

static const char *plural_of(ice_location location) {
  return location == ICE_AT_FACES ? "faces" : "nodes";
}

/* `required` is where the variable must be, if that is at the nodes or at the faces. */
static void check_array(icestream_array array, const char *name, ice_location required,
                        int64_t count, int64_t expected, ice_error *err) {
  const ice_location location = location_of(array);
  if ((unsigned)array.at > ICESTREAM_FACES || (unsigned)array.in > ICESTREAM_DEVICE ||
      (unsigned)array.units > ICESTREAM_DECK_UNITS || array.count < 0 ||
      (array.count && !array.values))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: the array lacks its values, or a member of it is out of range", name);
  else if (required >= ICE_AT_NODES && required != location)
    ice_fail(err, ICE_BAD_INPUT, "%s is at the %s, but the array is for the %s", name,
             plural_of(required), plural_of(location));
  else if (count != expected)
    ice_fail(err, ICE_BAD_INPUT, "%s: the array has %s values, but there are %s %s for it", name,
             ice_count(count).text, ice_count(expected).text, plural_of(location));
}

/* Stands in for an empty slab, since NULL would not take part in the exchange. */
static const double NOTHING = 0;

/* Collective. The caller's array, as the model takes it. */
static ice_slab_array slab_array(const ice_call *call, const icestream_variable *variable,
                                 ice_location required, ice_error *err) {
  const ice_instance *instance = call->handle->instance;
  const icestream_array array = call->array;
  const ice_backend *backend = instance->processor.backend;
  const bool on_gpu = array.in == ICESTREAM_DEVICE;
  check_array(array, variable->name, required, array.count,
              ice_mesh_slab(&instance->problem.mesh, location_of(array)).count, err);
  if (on_gpu && !backend->is_gpu)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: the array is on a GPU, but the model computes on the %s back end; give one in "
             "host memory",
             variable->name, backend->name);
  else if (backend->is_gpu && !err->status && array.count &&
           backend->gpu_of(array.values) != (on_gpu ? instance->processor.device.number : -1))
    ice_fail(err, ICE_BAD_INPUT,
             on_gpu ? "%s: the array is not in the memory of the model's GPU"
                    : "%s: the array is not in host memory",
             variable->name);
  ice_agree(instance->problem.comm, err);
  return (ice_slab_array){array.values ? array.values : (double *)&NOTHING, location_of(array),
                          array.units == ICESTREAM_DECK_UNITS ? variable->deck_unit_in_si : 1,
                          .on_gpu = on_gpu};
}

ice_slab_array ice_call_slab(const ice_call *call, ice_field_id id, ice_location required,
                             ice_error *err) {
  const icestream_variable variable = describe_field(&call->handle->instance->model, id);
  return slab_array(call, &variable, required, err);
}

ice_field_id ice_call_field(const ice_call *call, ice_error *err) {
  const int index = find(call->name, err);
  return index >= 0 && index < ICE_FIELDS ? (ice_field_id)index : ICE_FIELDS;
}

/* As in a mesh file, a field may be at either place. */
static ice_status give_field(ice_given_mesh *given, ice_field_id id, icestream_array array,
                             ice_error *err) {
  ice_mesh *mesh = &given->mesh;
  const char *name = ice_field_table[id].name;
  if (!mesh->comm)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: only a mesh of icestream_set_mesh() takes fields so early; call "
                    "icestream_setup() first",
                    name);
  const ice_slab slab = ice_mesh_slab(mesh, location_of(array));
  int64_t total = array.count;
  ice_comm_sum(mesh->comm, &total, 1);
  check_array(array, name, ICE_ABSENT, total, slab.total, err);
  if (array.in == ICESTREAM_DEVICE)
    ice_fail(err, ICE_BAD_INPUT, "%s: before set-up, give an array in host memory", name);
  if (ice_agree(mesh->comm, err)) return err->status;
  ice_slab_fill(mesh->comm, slab, ice_mesh_new_field(mesh, id, location_of(array)), 0, array.values,
                array.count, sizeof(double));
  given->has_deck_units[id] = array.units == ICESTREAM_DECK_UNITS;
  return ICE_OK;
}

static ice_status set_field(const ice_call *call, ice_error *err) {
  ice_instance *instance = call->handle->instance;
  const int index = find(call->name, err);
  if (index >= ICE_FIELDS)
    ice_fail(err, ICE_BAD_INPUT, "%s cannot be set, since the model works it out", call->name);
  if (ice_agree(&call->handle->context->comm, err)) return err->status;
  const ice_field_id id = (ice_field_id)index;
  if (!instance) return give_field(&call->handle->given, id, call->array, err);
  const ice_location required =
      instance->problem.is_fitted[id] ? ICE_AT_NODES : ice_field_table[id].needed_at;
  const ice_slab_array values = ice_call_slab(call, id, required, err);
  return err->status ? err->status : ice_instance_set(instance, id, values, err);
}

int icestream_set_field(icestream_model *model, const char *name, icestream_array values) {
  return ice_model_call((ice_call){model, set_field, ICE_AT_ANY_TIME, name, .array = values});
}

/* Collective. Refuses a variable that is not of the kind which the call can give. */
static int find_readable(const ice_call *call, bool wants_scalar, icestream_variable *variable,
                         ice_error *err) {
  const int index = find(call->name, err);
  if (index >= 0) {
    *variable = describe(&call->handle->instance->model, index);
    if ((variable->at == ICESTREAM_SCALAR) != wants_scalar)
      ice_fail(err, ICE_BAD_INPUT,
               wants_scalar ? "%s is a field; use icestream_get_field()"
                            : "%s is one number; use icestream_get_scalar()",
               call->name);
    else if (!variable->has_values)
      ice_fail(err, ICE_BAD_INPUT,
               wants_scalar
                   ? "%s has no value, since time does not run; give time.end, or advance first"
                   : "%s has no values, since nothing gives it; set it, or give it in the deck",
               call->name);
  }
  return ice_agree(&call->handle->context->comm, err) ? -1 : index;
}

static ice_status get_level_velocity(const ice_call *call, const icestream_variable *variable,
                                     int which, ice_error *err) {
  const ice_model *model = &call->handle->instance->model;
  const ice_system *system = &model->state.system;
  const ice_slab_array values = slab_array(call, variable, ICE_AT_NODES, err);
  if (err->status || ice_call_solve(call, err)) return err->status;
  ice_vec2 *at_level[2];
  ice_shear_profile(&model->state, at_level);
  ice_export(system, ice_component(at_level[which / 2], which % 2), values);
  for (int i = 0; i < 2; i++) ice_system_release(system, at_level[i]);
  return ice_system_finish(system, NULL, err);
}

static ice_status get_field(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  icestream_variable variable;
  const int index = find_readable(call, false, &variable, err);
  if (index < 0) return err->status;
  const bool is_field = index < ICE_FIELDS;
  if (!is_field && index < FIRST_REPORT)
    return get_level_velocity(call, &variable, index - FIRST_LEVEL, err);
  const ice_slab_array values =
      slab_array(call, &variable,
                 is_field ? ice_model_location(model, (ice_field_id)index) : ICE_AT_FACES, err);
  const bool awaits_fit =
      is_field && model->problem->is_fitted[index] && ice_inversion_is_pending(&model->inversion);
  const bool needs_solve = index == FIRST_REPORT + ICE_FACE_VISCOSITY || awaits_fit ||
                           (is_field && ice_field_is_velocity((ice_field_id)index));
  if (err->status || (needs_solve && ice_call_solve(call, err))) return err->status;
  if (is_field) return ice_model_get(model, (ice_field_id)index, values, err);
  if (ice_model_update(model, err)) return err->status;
  if (model->stage < ICE_SOLVING) ice_system_prepare(&model->state.system);
  ice_result_report(model, (ice_face_quantity)(index - FIRST_REPORT), values);
  return ice_system_finish(&model->state.system, NULL, err);
}

int icestream_get_field(icestream_model *model, const char *name, icestream_array values) {
  return ice_model_call((ice_call){model, get_field, .name = name, .array = values});
}

static double count_of(const ice_model *model, int which) {
  const ice_deck *deck = &model->problem->deck;
  const ice_solve *solve = &model->flow.solve;
  const double values[] = {[TIME] = deck->time.start + model->now.elapsed,
                           [YEAR] = deck->year,
                           [STEPS] = model->steps,
                           [ITERATIONS] = (double)solve->iterations,
                           [LINEAR_ITERATIONS] = (double)solve->linear_iterations,
                           [RESIDUAL] = model->flow.workspace ? solve->residual : NAN,
                           [SOLVE_SECONDS] = model->flow.seconds,
                           [ICEBERG_VOLUME] = ice_model_iceberg_volume(model)};
  return values[which];
}

static ice_status get_scalar(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  icestream_variable variable;
  const int index = find_readable(call, true, &variable, err);
  const bool is_total = index < FIRST_COUNT, in_si = call->array.units == ICESTREAM_SI;
  if (index < 0 ||
      ((is_total || index == FIRST_COUNT + ICEBERG_VOLUME) && ice_model_update(model, err)))
    return err->status;
  const double unit = variable.deck_unit_in_si;
  const double value = is_total
                           ? ice_diagnose(model, index - FIRST_DIAGNOSTIC, err) * (in_si ? unit : 1)
                           : count_of(model, index - FIRST_COUNT) / (in_si ? 1 : unit);
  if (call->out[0]) *(double *)call->out[0] = value;
  return err->status;
}

int icestream_get_scalar_in(icestream_model *model, const char *name, icestream_units units,
                            double *value) {
  return ice_model_call(
      (ice_call){model, get_scalar, .name = name, .array.units = units, .out = {value}});
}

int icestream_get_scalar(icestream_model *model, const char *name, double *value) {
  return icestream_get_scalar_in(model, name, ICESTREAM_SI, value);
}
