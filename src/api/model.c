/* The life of a model: making, setting up, solving, advancing and writing it. */
#include "api/model.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "deck/times.h"
#include "model/read.h"
#include "model/stepping.h"
#include "output/backup.h"
#include "output/paths.h"
#include "output/result.h"
#include "output/time_output.h"
#include "setup/series.h"

#include <unistd.h>

static ice_status enter(void *arguments, ice_error *err) {
  const ice_call *call = arguments;
  const bool is_set_up = call->handle->instance != NULL;
  if (call->when == ICE_BEFORE_SET_UP && is_set_up)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "the model has been set up; give options and the mesh before icestream_setup()");
  if (call->when == ICE_AFTER_SET_UP && !is_set_up)
    return ice_fail(err, ICE_BAD_INPUT,
                    "the model has not been set up; call icestream_setup() first");
  return call->work(call, err);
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

static void instance_destroy(ice_instance *instance) {
  if (!instance) return;
  ice_model_free(&instance->model);
  ice_problem_free(&instance->problem);
  free(instance);
}

static ice_status destroy(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  instance_destroy(handle->instance);
  ice_mesh_free(&handle->given.mesh);
  for (int i = 0; i < handle->n_sets; i++) free(handle->sets[i]);
  free((void *)handle->sets);
  free(handle->path);
  free(handle->folder);
  free(handle);
  return err->status;
}

void icestream_model_destroy(icestream_model *model) {
  ice_model_call((ice_call){model, destroy, .when = ICE_AT_ANY_TIME});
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

/* As the command sets a run up. Returns NULL after a failure. */
static ice_instance *instance_create(const icestream_model *handle, ice_error *err) {
  const double began = ice_clock();
  const icestream_context *context = handle->context;
  const ice_request request = {
      handle->path, .sets = (const char *const *)handle->sets, .n_sets = handle->n_sets,
      .given = handle->given.mesh.comm ? &handle->given : NULL, .is_driven = true};
  ice_instance *instance = ice_alloc(1, sizeof *instance);
  ice_deck *deck = &instance->problem.deck;
  if (!ice_problem_open(&instance->problem, &context->comm, request, err)) {
    if (context->backend != ICE_BACKEND_AUTO) deck->run.backend = context->backend;
    deck->run.gpu = context->gpu + 1;
    if (!ice_model_read(&instance->problem, &instance->processor, err) &&
        !ice_model_plan(&instance->model, &instance->problem, &instance->processor, err))
      ice_model_start(&instance->model, err);
  }
  const ice_processor processor = instance->processor;
  instance->model.is_driven = instance->model.has_gained = true;
  instance->model.flow.solve.interrupt = context->interrupt;
  instance->model.setup_seconds = ice_clock() - began;
  if (err->status) instance_destroy(instance);
  if (processor.device.is_selected) ice_backend_cuda.select(processor.device.displaced);
  return err->status ? NULL : instance;
}

static ice_status set_up(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  if (handle->instance) return ICE_OK;
  free(handle->folder);
  handle->folder = getcwd(NULL, 0);
  handle->instance = instance_create(handle, err);
  if (!err->status && handle->instance->problem.deck.time.evolves)
    ice_mesh_free(&handle->given.mesh);
  return err->status;
}

int icestream_setup(icestream_model *model) {
  return ice_model_call((ice_call){model, set_up, .when = ICE_AT_ANY_TIME});
}

int icestream_device(const icestream_model *model) {
  const ice_instance *instance = model && !model->context->is_spent ? model->instance : NULL;
  return instance && instance->processor.backend->is_gpu ? instance->processor.device.number : -1;
}

static ice_status refuse_interrupted(const ice_model *model, ice_error *err) {
  ice_progress_end(model->problem->comm->log);
  return ice_fail(err, ICE_STOPPED, "interrupted in year %.8g; the call may be made again",
                  ice_model_year(model));
}

ice_status ice_call_solve(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  return ice_model_solve(model, err) || model->stage == ICE_SOLVED ? err->status
                                                                   : refuse_interrupted(model, err);
}

int icestream_solve(icestream_model *model) {
  return ice_model_call((ice_call){model, .work = ice_call_solve});
}

ice_status ice_instance_set(ice_instance *instance, ice_field_id id, ice_slab_array values,
                            ice_error *err) {
  const char *cause = ice_model_why_unsettable(&instance->model, id);
  if (cause)
    return ice_fail(err, ICE_BAD_INPUT, "%s cannot be set, since %s", ice_field_table[id].name,
                    cause);
  if (!ice_model_set(&instance->model, id, values, err))
    instance->problem.deck.forced_by[id] = ICE_NOT_FORCED;
  return err->status;
}

/* Much of set-up depends on whether time runs. So a model that had no time.end is set up again with
 * one, and is given the fields that its caller has set. */
static ice_status let_time_run(icestream_model *handle, double until, ice_error *err) {
  add_set(handle, ice_text_format("time.end=%s s", ice_exact(until).text));
  ice_instance *old = handle->instance, *new = instance_create(handle, err);
  free(handle->sets[--handle->n_sets]);
  for (ice_field_id id = 0; id < ICE_FIELDS && !err->status; id++) {
    const ice_location at = old->model.set_at[id];
    if (!at) continue;
    double *slab = ice_export_new(&old->model.state.system,
                                  ice_scalars(ice_sheet_values(&old->model.state.sheet, id)), at);
    ice_instance_set(new, id, (ice_slab_array){slab, at, .unit = 1}, err);
    free(slab);
  }
  if (!err->status) handle->instance = new;
  instance_destroy(err->status ? new : old);
  return err->status;
}

static bool reads_series(const ice_problem *problem) {
  const ice_source *source = NULL;
  for (int i = 0; (source = ice_deck_source(&problem->deck, i)); i++)
    if (ice_series_of_source(problem, source).count > 1) return true;
  return false;
}

/* A relative path would lead to another file, or to none. */
static ice_status check_folder(const icestream_model *handle, ice_error *err) {
  char *folder = getcwd(NULL, 0);
  if (folder && handle->folder && strcmp(folder, handle->folder) != 0)
    ice_fail(err, ICE_BAD_INPUT,
             "the model has still to read files, but the working directory is no longer %s; change "
             "back to it",
             handle->folder);
  free(folder);
  return ice_agree(&handle->context->comm, err);
}

/* Series have been checked, and climatologies spelt out, only up to time.end. */
static ice_status check_end(const ice_problem *problem, double until, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  if (until <= deck->time.end + 1e-14 * fabs(until)) return ICE_OK;
  return ice_fail(
      err, ICE_BAD_INPUT,
      "%s: year %.10g is after time.end (%.10g), up to which the model's series have been checked; "
      "set time.end to the last year before set-up",
      deck->path, until / deck->year, deck->time.end / deck->year);
}

/* It stops at the deck's output times, so that it takes the same steps as the command. */
static ice_status step_to(ice_model *model, double until, ice_error *err) {
  ice_deck deck = model->problem->deck;
  deck.time.end = until;
  if (ice_times_check(&deck, err) || ice_model_update(model, err)) return err->status;
  int64_t count = 0;
  double *times = ice_deck_output_times(&deck, &count);
  const double rounding = 1e-14 * (fabs(deck.time.start) + times[count - 1]);
  if (times[count - 1] > model->now.elapsed + rounding) model->written[0] = model->now;
  for (int64_t i = 0; i < count; i++)
    while (model->now.elapsed < times[i] - rounding && !err->status &&
           !ice_model_advance(model, times[i], err))
      if (model->now.elapsed < times[count - 1] &&
          ice_interrupt_is_due(model->flow.solve.interrupt))
        refuse_interrupted(model, err);
  free(times);
  ice_progress_end(model->problem->comm->log);
  return err->status;
}

static ice_status advance(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  const ice_problem *problem = &handle->instance->problem;
  const double until = call->time, year = problem->deck.year;
  const double now = problem->deck.time.start + handle->instance->model.now.elapsed;
  if (!isfinite(until) || until < now - 1e-14 * fabs(now))
    ice_fail(
        err, ICE_BAD_INPUT,
        "the model is in year %.10g, and cannot advance to %.10g; give a later time, in seconds",
        now / year, until / year);
  if (ice_agree(problem->comm, err) || until <= now) return err->status;
  if (!problem->deck.time.evolves) {
    if (!check_folder(handle, err)) let_time_run(handle, until, err);
  } else if (reads_series(problem) && !check_folder(handle, err)) {
    check_end(problem, until, err);
  }
  return err->status ? err->status : step_to(&handle->instance->model, until, err);
}

int icestream_advance(icestream_model *model, double until) {
  return ice_model_call((ice_call){model, advance, .time = until});
}

/* As the command does, this writes an unconverged state too, and keeps finished work. */
static ice_status write_result(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  const ice_comm *comm = model->problem->comm;
  const char *path = call->text;
  if (!path) ice_fail(err, ICE_BAD_INPUT, "icestream_write() needs a path");
  if (ice_agree(comm, err) || ice_result_path_check(model->problem, path, err)) return err->status;
  ice_error unsolved = {0};
  ice_backups backups = {comm, .result.path = path, .checkpoint.path = ""};
  const bool evolves = ice_model_evolves(model);
  if (!ice_call_solve(call, &unsolved) || unsolved.status == ICE_NOT_CONVERGED) {
    if (!ice_backups_before_result(&backups, !evolves && !unsolved.status, err))
      evolves ? ice_time_output_write_one(model, path, err) : ice_result_write(model, path, err);
    ice_backups_settle(&backups, !err->status && !unsolved.status);
  }
  return unsolved.status ? ice_fail(err, unsolved.status, "%s", unsolved.message) : err->status;
}

int icestream_write(icestream_model *model, const char *path) {
  return ice_model_call((ice_call){model, write_result, .text = path});
}
