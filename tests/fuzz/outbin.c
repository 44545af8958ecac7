/* ISSM's results: every step of every field that `icestream compare` would look for. */
#include "files.h"

#include "io/compare/result_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = as_file(data, size);
  if (!path) return 0;
  ice_result_file file;
  ice_error err = {0};
  ice_result_open(&file, path, &err);
  for (int id = 0; id < ICE_FIELDS && !err.status; id++) {
    ice_result_field field = ice_result_field_open(&file, &ice_field_table[id], &err);
    double *values = ice_alloc(file.n_nodes, sizeof *values);
    for (int64_t step = 0; step < file.n_steps; step++)
      if (ice_result_seek(&field, step, &err))
        ice_result_read(&field, 0, file.n_nodes, values, &err);
    free(values);
    ice_result_field_close(&field);
  }
  if (!err.status) free(ice_result_total(&file, "ice_volume", &err));
  require_success_or_refusal(&err);
  ice_result_close(&file);
  return 0;
}
