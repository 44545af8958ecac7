/* What stands behind an icestream_model. */
#ifndef ICE_API_MODEL_H
#define ICE_API_MODEL_H

#include "api/instance.h"
#include "ensemble/members.h"

struct icestream_model {
  icestream_context *context;
  char *path;  /* or NULL */
  char **sets; /* "KEY=VALUE" */
  int n_sets;
  ice_given_mesh given;
  ice_instance *instance;      /* NULL before set-up */
  ice_members members;         /* of the last ensemble that ran */
  icestream_setting *settings; /* of the last of those that was asked for */
};

/* The arguments of a public call, of which each uses a few. */
typedef struct ice_call {
  icestream_model *handle;
  ice_status (*work)(const struct ice_call *call, ice_error *err);
  enum { ICE_AFTER_SET_UP, ICE_BEFORE_SET_UP, ICE_AT_ANY_TIME, ICE_AT_THE_END } when;
  const char *name, *text;
  icestream_array array;
  int64_t counts[2];
  const void *in[2];
  void *out[2];
  double time;
  bool is_local;
} ice_call;

/* Does the work with the model's GPU selected, and returns an icestream_status. */
int ice_model_call(ice_call call);

/* Collective. As ice_model_solve(), but an interrupt is a failure. */
ice_status ice_call_solve(const ice_call *call, ice_error *err);

/* The field that a call names, or ICE_FIELDS if it names something else. */
ice_field_id ice_call_field(const ice_call *call, ice_error *err);

/* Collective. The call's array as the model takes it, for a field that may be `required` at the
 * nodes or at the faces. */
ice_slab_array ice_call_slab(const ice_call *call, ice_field_id id, ice_location required,
                             ice_error *err);

/* Always fails, as a call does that an interrupt has cut short. */
ice_status ice_refuse_interrupted(const ice_model *model, ice_error *err);

/* Collective. As ice_instance_create(), from all that the caller has said, and from one more
 * "KEY=VALUE" unless that is NULL. A deck is read from its file only once. */
ice_instance *ice_instance_read(icestream_model *handle, char *assignment, ice_error *err);

#endif
