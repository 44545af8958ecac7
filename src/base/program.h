/* An expression, compiled for a small stack machine that runs on the host and on the GPU. */
#ifndef ICE_BASE_PROGRAM_H
#define ICE_BASE_PROGRAM_H

#include "base/types.h"

typedef struct {
  int32_t operation, variable;
  double number;
} ice_instruction;

typedef struct {
  ice_instruction *code;
  int32_t length;
  uint64_t variables; /* bit i is set if it reads variable i */
} ice_program;

ICE_POINTWISE double ice_program_run(const ice_program *program, const double *variables);

#endif
