#include "io/output.h"

#include "base/text.h"
#include "io/writer.h"

ice_status ice_output_write(const ice_output *output, const char *path, ice_error *err) {
  const bool is_outbin = ice_text_ends_with(path, ".outbin");
  if (is_outbin) ice_outbin_check(output, path, err);
  ice_draft draft;
  if (ice_draft_begin(&draft, output->mesh->comm, path, err) || !*draft.temporary)
    return err->status;
  if (is_outbin)
    ice_outbin_write(output, &draft, err);
  else
    ice_hdf5_write(output, &draft, err);
  return ice_draft_finish(&draft, output->restart != NULL, err);
}
