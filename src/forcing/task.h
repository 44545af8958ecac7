/* One field, or one boundary of it, that the forcing works out. */
#ifndef ICE_FORCING_TASK_H
#define ICE_FORCING_TASK_H

#include "forcing/series_buffer.h"

/* A series if its buffer has values, and otherwise an expression. */
typedef struct {
  ice_field_id id; /* of the field that it serves */
  ice_series_buffer buffer;
  ice_evaluation evaluation;
  const ice_program *program;     /* the host's copy of that of the evaluation */
  const ice_condition *condition; /* that the evaluation is for, or NULL */
} ice_forcing_task;

#endif
