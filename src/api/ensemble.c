/* Running the members of an ensemble, as the command does. */
#include "app/ensemble.h"

#include "api/model.h"
#include "app/commands.h"
#include "app/overview.h"
#include "base/clock.h"
#include "base/memory.h"

static ice_cause cause_of_caller(void *context) {
  return ice_interrupt_is_due(((icestream_context *)context)->interrupt) ? ICE_BY_CALLER
                                                                         : ICE_NO_CAUSE;
}

static ice_status run_ensemble(const ice_call *call, ice_error *err) {
  icestream_model *handle = call->handle;
  icestream_context *context = handle->context;
  ice_members_free(&handle->members);
  if (handle->given.mesh.comm)
    return ice_fail(err, ICE_BAD_INPUT,
                    "members read their own meshes, and cannot take one from arrays; give a "
                    "mesh.file");
  ice_problem whole = {.comm = &context->comm};
  const ice_arguments arguments = {.operands = {handle->path},
                                   .output = call->text,
                                   .sets = handle->sets,
                                   .n_sets = handle->n_sets,
                                   .stopper = {ice_clock(), cause_of_caller, context},
                                   .earlier = &whole.deck};
  ice_ensemble ensemble = {&arguments, &context->comm, .task = {ice_command_run, .writes = true},
                           .backend = context->backend, .gpu = context->gpu + 1};
  if (!ice_problem_start_deck(&whole, ice_arguments_request(&arguments), err)) {
    if (ice_deck_sets(&whole.deck, "ensemble"))
      ice_ensemble_carry_out(&ensemble, err);
    else
      ice_fail(err, ICE_BAD_INPUT, "%s: this is no ensemble; set ensemble.table", whole.deck.path);
  }
  if (ensemble.has_run)
    handle->members = ensemble.members;
  else
    ice_members_free(&ensemble.members);
  ice_problem_free(&whole);
  return err->status;
}

int icestream_run_ensemble(icestream_model *model, const char *output) {
  return ice_model_call((ice_call){model, run_ensemble, ICE_BEFORE_SET_UP, .text = output});
}

int icestream_member_count(const icestream_model *model) {
  return model && !model->context->is_spent ? model->members.count : 0;
}

static ice_status get_member(const ice_call *call, ice_error *err) {
  const ice_members *members = &call->handle->members;
  const int64_t index = call->counts[0];
  if (index < 0 || index >= members->count || !call->out[0])
    return ice_fail(err, ICE_BAD_INPUT,
                    "icestream_get_member() needs a place for the member, and an index below %d",
                    members->count);
  const ice_member *member = &members->items[index];
  icestream_setting *settings = call->handle->settings =
      ice_resize(call->handle->settings, member->row.n_cells, sizeof *settings);
  for (int i = 0; i < member->row.n_cells; i++)
    settings[i] = (icestream_setting){member->row.cells[i].key, member->row.cells[i].value};
  *(icestream_member *)call->out[0] =
      (icestream_member){.name = member->name,
                         .status = ice_member_status_name(member),
                         .message = member->message,
                         .result = ice_member_finished_result(member),
                         .log = ice_member_waits(member) ? NULL : member->log,
                         .is_skipped = member->is_skipped,
                         .settings = settings,
                         .n_settings = member->row.n_cells};
  return ICE_OK;
}

int icestream_get_member(icestream_model *model, int index, icestream_member *member) {
  return ice_model_call((ice_call){model, get_member, ICE_AT_ANY_TIME, .counts = {index},
                                   .out = {member}, .is_local = true});
}
