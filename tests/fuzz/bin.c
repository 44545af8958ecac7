/* ISSM's models. */
#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  load_as_mesh(data, size, "");
  return 0;
}
