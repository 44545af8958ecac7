/* What stands behind an icestream_model. */
#ifndef ICE_API_MODEL_H
#define ICE_API_MODEL_H

#include "api/access.h"
#include "api/context.h"

typedef struct {
  ice_problem problem;
  ice_processor processor;
  ice_model model;
} ice_instance;

struct icestream_model {
  icestream_context *context;
  char *path;  /* or NULL */
  char **sets; /* "KEY=VALUE" */
  int n_sets;
  ice_given_mesh given;
  char *folder;           /* that relative paths began in at set-up */
  ice_instance *instance; /* NULL before set-up */
};

/* The arguments of a public call, of which each uses a few. */
typedef struct ice_call {
  icestream_model *handle;
  ice_status (*work)(const struct ice_call *call, ice_error *err);
  enum { ICE_AFTER_SET_UP, ICE_BEFORE_SET_UP, ICE_AT_ANY_TIME } when;
  const char *name, *text;
  icestream_array array;
  int64_t counts[2];
  const void *in[2];
  void *out[2];
  double time;
} ice_call;

/* Does the work with the model's GPU selected, and returns an icestream_status. */
int ice_model_call(ice_call call);

/* Collective. As ice_model_solve(), but an interrupt is a failure. */
ice_status ice_call_solve(const ice_call *call, ice_error *err);

/* Collective. As ice_model_set(), and a result then says that the field follows nothing. */
ice_status ice_instance_set(ice_instance *instance, ice_field_id id, ice_slab_array values,
                            ice_error *err);

#endif
