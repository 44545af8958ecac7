#include "io/output.h"

#include "base/text.h"
#include "io/hdf5/write.h"
#include "io/issm/outbin_write.h"

ice_status ice_output_write(const ice_output *output, const char *path, ice_error *err) {
  const bool is_outbin = ice_text_ends_with(path, ".outbin");
  if (is_outbin) ice_outbin_check(output, path, err);
  ice_atomic_file atomic;
  if (ice_atomic_file_begin(&atomic, output->mesh->comm, path, err) || !*atomic.temporary)
    return err->status;
  if (is_outbin)
    ice_outbin_write(output, &atomic, err);
  else
    ice_hdf5_write(output, &atomic, err);
  return ice_atomic_file_finish(&atomic, output->restart != NULL, err);
}
