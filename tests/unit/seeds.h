/* The tests' inputs are the fuzzers' seeds. If ICESTREAM_SEEDS names a folder, they go there. */
#ifndef ICE_TESTS_SEEDS_H
#define ICE_TESTS_SEEDS_H

#include "base/hash.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `kind` is the name of a fuzzer, and becomes the ending of the file. */
static inline void keep_seed(const char *kind, const char *bytes, size_t size) {
  const char *folder = getenv("ICESTREAM_SEEDS");
  if (!folder) return;
  uint64_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = ice_hash(hash, (unsigned char)bytes[i]);
  char *path = ice_text_format("%s/%016" PRIx64 ".%s", folder, hash, kind);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
  free(path);
}

static inline void keep_text_as_seed(const char *kind, const char *text) {
  keep_seed(kind, text, strlen(text));
}

/* Its ending tells its kind. Fuzzers do best on small inputs, so a large file is passed over. */
static inline void keep_file_as_seed(const char *path) {
  static char bytes[4096];
  const char *dot = strrchr(path, '.');
  FILE *file = dot ? fopen(path, "rb") : NULL;
  if (!file) return;
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  if (feof(file)) keep_seed(dot + 1, bytes, size);
  fclose(file);
}

#endif
