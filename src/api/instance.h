/* A model that has been set up, with what it stands on. All collective. */
#ifndef ICE_API_INSTANCE_H
#define ICE_API_INSTANCE_H

#include "api/access.h"
#include "api/context.h"

typedef struct {
  ice_problem problem;
  ice_processor processor;
  ice_model model;
  double began;    /* by ice_clock() */
  uint64_t files;  /* a hash of the places, sizes and times of the data files at set-up */
  ice_error fault; /* after which the model is fit only to be destroyed */
} ice_instance;

/* As the command does, the first call reads the input and selects the processor, and the second
 * starts the model. Destroy the instance even if one fails. */
ice_instance *ice_instance_create(const icestream_context *context, ice_request request,
                                  ice_error *err);
ice_status ice_instance_start(ice_instance *instance, const icestream_context *context,
                              ice_error *err);
void ice_instance_destroy(ice_instance *instance); /* accepts NULL */

/* Refuses to go on if the data files, or the working directory for relative paths, have changed. */
ice_status ice_instance_check_files(const ice_instance *instance, ice_error *err);

/* As ice_model_set(), and a result then says that the field follows nothing. */
ice_status ice_instance_set(ice_instance *instance, ice_field_id id, ice_slab_array values,
                            ice_error *err);

#endif
