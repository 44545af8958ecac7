#include "io/output.h"

#include "base/text.h"
#include "io/writer.h"

ice_status ice_output_check(const ice_comm *comm, const char *path, ice_error *err) {
  ice_draft draft;
  if (!ice_draft_begin(&draft, comm, path, err)) ice_draft_abandon(&draft);
  return err->status;
}

static ice_status check_outbin(const ice_output *output, const char *path, ice_error *err) {
  if (!output->solution || output->restart)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: an .outbin holds the results of a solve, and cannot hold %s; end the "
                    "name in .nc",
                    path, output->restart ? "a checkpoint" : "a mesh");
  if (output->mesh->nodes.total > INT32_MAX)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: an .outbin cannot hold %s vertices; end the name in .nc", path,
                    ice_count(output->mesh->nodes.total).text);
  return ICE_OK;
}

ice_status ice_output_write(const ice_output *output, const char *path, ice_error *err) {
  const bool is_outbin = ice_text_ends_with(path, ".outbin");
  if (is_outbin) check_outbin(output, path, err);
  ice_draft draft;
  if (ice_draft_begin(&draft, output->mesh->comm, path, err) || !*draft.temporary)
    return err->status;
  if (is_outbin)
    ice_outbin_write(output, &draft, err);
  else
    ice_hdf5_write(output, &draft, err);
  return ice_draft_finish(&draft, output->restart != NULL, err);
}
