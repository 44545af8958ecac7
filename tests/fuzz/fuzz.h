/* What the libFuzzer targets share. scripts/fuzz.sh builds and runs them. */
#ifndef ICE_TESTS_FUZZ_H
#define ICE_TESTS_FUZZ_H

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition, const char *promise, const ice_error *err) {
  if (condition) return;
  fprintf(stderr, "It is not so that %s. The message was: %s\n", promise, err->message);
  abort();
}

static inline void require_success_or_refusal(const ice_error *err) {
  require(!err->status || (err->status == ICE_BAD_INPUT && *err->message),
          "any failure is a refusal with a message", err);
}

/* The caller frees it. */
static inline char *as_text(const uint8_t *data, size_t size) {
  return memcpy(ice_alloc((int64_t)size + 1, 1), data, size);
}

#endif
