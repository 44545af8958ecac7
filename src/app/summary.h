/* The JSON summary of a run. docs/clusters.md lists its members. */
#ifndef ICE_APP_SUMMARY_H
#define ICE_APP_SUMMARY_H

#include "model/model.h"
#include "output/paths.h"

typedef enum {
  ICE_PHASE_READ,
  ICE_PHASE_PARTITION,
  ICE_PHASE_UPLOAD,
  ICE_PHASE_SOLVE,
  ICE_PHASE_CHECKPOINT,
  ICE_PHASE_WRITE,
  ICE_PHASES
} ice_phase;

/* Collective. `err` holds how the run ended. A failure to write is added to it only if the run
 * itself went well, and is otherwise a warning. */
void ice_summary_write(const ice_run_paths *paths, const ice_problem *problem,
                       const ice_model *model, const double seconds[ICE_PHASES], ice_error *err);

#endif
