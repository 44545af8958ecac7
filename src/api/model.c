/* The life of a model: making, setting up, solving and writing it. */
#include "api/model.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/backup.h"
#include "output/paths.h"
#include "output/result.h"
#include "output/time_output.h"

/* A GPU that has failed may have left arrays half made. */
/* Ranks that ask for different things would go their own ways. */
static ice_status check_same_call(const ice_call *call, ice_error *err) {
  const char *const texts[] = {call->name, call->text, call->handle->path};
  uint64_t hash = 0;
  memcpy(&hash, &call->time, sizeof hash);
  for (int i = 0; i < ICE_COUNT(texts); i++)
    hash = ice_hash(hash, ice_hash_text(texts[i] ? texts[i] : ""));
  int64_t extremes[] = {(int64_t)hash, (int64_t)~hash};
  ice_comm_max(&call->handle->context->comm, extremes, 2);
  if (extremes[0] == ~extremes[1]) return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "the ranks differ in a call's name, option, path or time; make every call alike "
                  "on all of them");
}

static ice_status enter(void *arguments, ice_error *err) {
  const ice_call *call = arguments;
  if (!call->is_local && check_same_call(call, err)) return err->status;
  const bool is_set_up = call->handle->instance != NULL;
  if (call->when == ICE_BEFORE_SET_UP && is_set_up)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "the model has been set up; give options and the mesh before icestream_setup()");
  if (call->when == ICE_AFTER_SET_UP && !is_set_up)
    return ice_fail(err, ICE_BAD_INPUT,
                    "the model has not been set up; call icestream_setup() first");
  ice_instance *instance = call->handle->instance;
  if (instance && instance->fault.status && call->when != ICE_AT_THE_END)
    return ice_fail(err, instance->fault.status, "the model can only be destroyed, after: %s",
                    instance->fault.message);
  if (call->work(call, err) == ICE_SYSTEM_FAULT && (instance = call->handle->instance) &&
      !instance->fault.status)
    ice_system_finish(&instance->model.state.system, NULL, &instance->fault);
  return err->status;
}

/* The GPU that is selected belongs to the thread, and so to the caller. */
int ice_model_call(ice_call call) {
  if (!call.handle) return ICESTREAM_BAD_INPUT;
  const int gpu = icestream_device(call.handle);
  const int displaced = gpu < 0 ? gpu : ice_backend_cuda.select(gpu);
  const int status = ice_api_call(call.handle->context, enter, &call);
  if (gpu >= 0) ice_backend_cuda.select(displaced);
  return status;
}

static ice_status create(void *arguments, ice_error *err) {
  const ice_call *call = arguments;
  icestream_model **created = call->out[0];
  if (!created)
    return ice_fail(err, ICE_BAD_INPUT, "icestream_model_create() needs a place for the model");
  const icestream_model made = {call->out[1],
                                .path = call->text ? ice_text_copy(call->text) : NULL};
  *created = ice_duplicate(&made, 1, sizeof made);
  return ICE_OK;
}

int icestream_model_create(icestream_context *context, const char *path, icestream_model **model) {
  if (model) *model = NULL;
  return ice_api_call(context, create, &(ice_call){.text = path, .out = {(void *)model, context}});
}

static ice_status destroy(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  ice_instance_destroy(handle->instance);
  ice_mesh_free(&handle->given.mesh);
  for (int i = 0; i < handle->n_sets; i++) free(handle->sets[i]);
  free((void *)handle->sets);
  ice_members_free(&handle->members);
  free(handle->settings);
  free(handle->path);
  free(handle);
  return err->status;
}

void icestream_model_destroy(icestream_model *model) {
  ice_model_call((ice_call){model, destroy, .when = ICE_AT_THE_END, .is_local = true});
}

static void add_set(icestream_model *handle, char *assignment) {
  handle->sets = (char **)ice_resize((void *)handle->sets, handle->n_sets + 1, sizeof assignment);
  handle->sets[handle->n_sets++] = assignment;
}

static ice_status set_option(const ice_call *call, ice_error *err) {
  if (!call->name || !call->text)
    return ice_fail(err, ICE_BAD_INPUT, "an option needs a key and a value");
  add_set(call->handle, ice_text_format("%s=%s", call->name, call->text));
  return ICE_OK;
}

int icestream_set_option(icestream_model *model, const char *key, const char *value) {
  return ice_model_call((ice_call){model, set_option, ICE_BEFORE_SET_UP, key, .text = value});
}

ice_instance *ice_instance_read(icestream_model *handle, char *assignment, ice_error *err) {
  if (assignment) add_set(handle, assignment);
  const ice_request request = {handle->path,
                               .sets = (const char *const *)handle->sets,
                               .n_sets = handle->n_sets,
                               .given = handle->given.mesh.comm ? &handle->given : NULL,
                               .is_driven = true,
                               .earlier =
                                   handle->instance ? &handle->instance->problem.deck : NULL};
  if (assignment) handle->n_sets--;
  return ice_instance_create(handle->context, request, err);
}

static ice_status set_up(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  if (handle->instance) return ICE_OK;
  ice_instance *instance = ice_instance_read(handle, NULL, err);
  const ice_device device = instance->processor.device;
  if (err->status || ice_instance_start(instance, handle->context, err)) {
    ice_instance_destroy(instance);
  } else {
    handle->instance = instance;
    if (instance->problem.deck.time.evolves) ice_mesh_free(&handle->given.mesh);
  }
  if (device.is_selected) ice_backend_cuda.select(device.displaced);
  return err->status;
}

int icestream_setup(icestream_model *model) {
  return ice_model_call((ice_call){model, set_up, .when = ICE_AT_ANY_TIME});
}

int icestream_device(const icestream_model *model) {
  const ice_instance *instance = model && !model->context->is_spent ? model->instance : NULL;
  return instance && instance->processor.backend->is_gpu ? instance->processor.device.number : -1;
}

ice_status ice_refuse_interrupted(const ice_model *model, ice_error *err) {
  ice_progress_end(model->problem->comm->log);
  return ice_fail(err, ICE_STOPPED, "interrupted in year %.8g; the call may be made again",
                  ice_model_year(model));
}

ice_status ice_call_solve(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  return ice_model_solve(model, err) || model->stage == ICE_SOLVED
             ? err->status
             : ice_refuse_interrupted(model, err);
}

int icestream_solve(icestream_model *model) {
  return ice_model_call((ice_call){model, .work = ice_call_solve});
}

/* As the command does, this writes an unconverged state too, and keeps finished work: one
 * state does not make up for a run of several. */
static ice_status write_result(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  const ice_comm *comm = model->problem->comm;
  const char *path = call->text;
  if (!path) ice_fail(err, ICE_BAD_INPUT, "icestream_write() needs a path");
  if (ice_agree(comm, err) || ice_result_path_check(model->problem, path, err)) return err->status;
  ice_error unsolved = {0};
  ice_backups backups = {comm, .result.path = path, .checkpoint.path = ""};
  const bool evolves = ice_model_evolves(model);
  if (!ice_call_solve(call, &unsolved) ||
      (unsolved.status == ICE_NOT_CONVERGED && !ice_inversion_is_pending(&model->inversion))) {
    if (!ice_backups_before_result(&backups, !evolves && !unsolved.status, err))
      evolves ? ice_time_output_write_one(model, path, err) : ice_result_write(model, path, err);
    ice_backups_settle(&backups,
                       !err->status && !unsolved.status && backups.result.held.count <= 1);
  }
  return unsolved.status ? ice_fail(err, unsolved.status, "%s", unsolved.message) : err->status;
}

int icestream_write(icestream_model *model, const char *path) {
  return ice_model_call((ice_call){model, write_result, .text = path});
}
