/* The gradient of a caller's own cost. */
#include "api/model.h"

#include "inversion/adjoint.h"
#include "setup/law_units.h"

/* A derivative by a value in deck units is larger than that by the SI value where the unit is. */
static ice_slab_array slab_of_derivatives(ice_call call, icestream_array array, ice_field_id id,
                                          ice_location location, ice_error *err) {
  call.array = array;
  ice_slab_array slab = ice_call_slab(&call, id, location, err);
  slab.unit = 1 / slab.unit;
  return slab;
}

static ice_status import_derivatives(const ice_call *call, ice_vec2 *by_velocity, ice_error *err) {
  ice_state *state = &call->handle->instance->model.state;
  ice_value_check check = ice_value_check_for(ICE_FINITE);
  check.signals = state->sheet.signals;
  for (int i = 0; i < 2 && !err->status; i++) {
    const ice_slab_array from = slab_of_derivatives(*call, *(const icestream_array *)call->in[i],
                                                    ICE_FIELD_VX + i, ICE_AT_NODES, err);
    if (!err->status) ice_import(&state->system, ice_component(by_velocity, i), from, &check);
  }
  if (ice_state_read_signals(state).invalid)
    ice_fail(err, ICE_BAD_INPUT,
             "the derivatives of the cost must be finite; make them 0 where there are no data");
  return err->status;
}

static ice_status solve_adjoint(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  const ice_system *system = &model->state.system;
  ice_model_forget_adjoint(model);
  ice_vec2 *by_velocity = ice_system_allocate(system, sizeof *by_velocity);
  if (!import_derivatives(call, by_velocity, err) && !ice_call_solve(call, err)) {
    model->adjoint = ice_system_allocate(system, sizeof *model->adjoint);
    if (ice_adjoint_solve(&model->state, by_velocity, model->adjoint, err))
      ice_model_forget_adjoint(model);
  }
  ice_system_release(system, by_velocity);
  return err->status;
}

int icestream_solve_adjoint(icestream_model *model, icestream_array by_vx, icestream_array by_vy) {
  return ice_model_call((ice_call){model, solve_adjoint, .in = {&by_vx, &by_vy}});
}

static ice_status check_field(const ice_model *model, ice_field_id id, const char *name,
                              ice_error *err) {
  if (id != ICE_FIELD_GLEN_HARDNESS &&
      (id == ICE_FIELDS || !ice_field_is_of_friction(id) || ice_field_is_exponent(id)))
    return ice_fail(err, ICE_BAD_INPUT,
                    "there is no gradient by %.80s; ask for the hardness, or for a field of the "
                    "friction law other than an exponent",
                    name);
  if (ice_field_is_idle(&model->problem->deck.physics, id) || !ice_model_location(model, id))
    return ice_fail(err, ICE_BAD_INPUT,
                    "there is no gradient by %s, since the model does not use it; give it, with a "
                    "friction.law that reads it",
                    name);
  ice_location set_at[ICE_FIELDS];
  memcpy(set_at, model->set_at, sizeof set_at);
  set_at[id] = ice_model_location(model, id) == ICE_AT_FACES ? ICE_AT_FACES : ICE_AT_NODES;
  ice_dependencies found;
  if (!ice_dependencies_find(&found, model->problem, set_at, err) && found.feeds_flow[id])
    ice_fail(err, ICE_BAD_INPUT,
             "the gradient by %s would leave out the expression in the deck that reads it; set the "
             "field of that expression to its values first",
             name);
  if (!model->adjoint)
    ice_fail(err, ICE_BAD_INPUT,
             "a gradient needs the adjoint of the present state; solve for that first");
  return err->status;
}

static ice_status get_gradient(const ice_call *call, ice_error *err) {
  ice_model *model = &call->handle->instance->model;
  const ice_system *system = &model->state.system;
  const ice_field_id id = ice_call_field(call, err);
  if (err->status || check_field(model, id, call->name, err)) return err->status;
  const ice_location at = ice_model_location(model, id);
  const ice_slab_array to = slab_of_derivatives(*call, call->array, id, at, err);
  if (err->status) return err->status;
  double *gradient = ice_adjoint_gradient(&model->state, model->adjoint, id, to.location);
  ice_export(system, ice_scalars(gradient), to);
  ice_system_release(system, gradient);
  return ice_system_finish(system, NULL, err);
}

int icestream_get_gradient(icestream_model *model, const char *name, icestream_array values) {
  return ice_model_call((ice_call){model, get_gradient, .name = name, .array = values});
}
