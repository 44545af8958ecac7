/* What a run in time leaves behind: the steps of its result, and checkpoints. All collective. */
#ifndef ICE_OUTPUT_TIME_OUTPUT_H
#define ICE_OUTPUT_TIME_OUTPUT_H

#include "model/model.h"

typedef struct {
  ice_evolution *evolution;
  const char *path;
  double *times; /* see ice_deck_output_times() */
  int64_t count, next;
  uint64_t fingerprint; /* of the problem and its forcing */
  bool is_begun;        /* whether the file is in place */
  bool starts_anew;     /* whether a restart leaves out the steps that the file has */
  bool ends_soundly;    /* see ice_steps */
} ice_record;

/* Of an evolution that has been started. Free it even if it is never written. */
ice_record ice_record_create(ice_evolution *evolution, const char *path);
void ice_record_free(ice_record *record);

/* Writes the present state as the next step. */
ice_status ice_record_step(ice_record *record, ice_error *err);

/* The same for the last state of a run that cannot go on, and leaves out the steps after it. */
ice_status ice_record_failure(ice_record *record, ice_error *err);

ice_status ice_record_save(ice_record *record, const char *checkpoint, ice_error *err);

/* In place of ice_evolution_begin(): goes on from a checkpoint, */
ice_status ice_record_restore(ice_record *record, const char *checkpoint, ice_error *err);

/* and then the result with it: after its earlier steps if they are the checkpoint's `own`. */
ice_status ice_record_go_on(ice_record *record, bool is_own, ice_error *err);

#endif
