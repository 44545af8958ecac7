/* What the programs here share. They print nothing unless they fail. */
#ifndef ICE_TESTS_LIBRARY_HOST_H
#define ICE_TESTS_LIBRARY_HOST_H

#include <icestream.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define require(condition) require_at(condition, #condition, __LINE__)

static inline void require_at(bool holds, const char *condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: not true: %s\n", line, condition);
  _Exit(1);
}

/* Ends the program as the command would, unless `status` is ICESTREAM_OK. */
static inline void check(const icestream_context *context, int status) {
  if (status == ICESTREAM_OK) return;
  fprintf(stderr, "error: %s\n", icestream_error(context));
  _Exit(status);
}

/* One model's whole life: a solve if `until` is 0, or else a run to that year. */
static inline int run_deck(icestream_context *context, const char *deck, double until,
                           const char *result) {
  icestream_model *model = NULL;
  double year = 0;
  int status = icestream_model_create(context, deck, &model);
  if (!status) status = icestream_setup(model);
  if (!status) status = icestream_get_scalar(model, "year", &year);
  if (!status) status = until ? icestream_advance(model, until * year) : icestream_solve(model);
  if (!status && result) status = icestream_write(model, result);
  icestream_model_destroy(model);
  return status;
}

#endif
