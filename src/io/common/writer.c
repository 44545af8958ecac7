#include "io/common/writer.h"

#include "base/log.h"

ice_status ice_steps_fail_as_replaced(const ice_steps *steps, ice_error *err) {
  return ice_fail(
      err, ICE_SYSTEM_FAULT,
      "%s: this result was removed or replaced while its run went on; give each run a name "
      "of its own, and leave the file in place",
      steps->path);
}

void ice_steps_warn_of_none(const ice_steps *steps, const ice_output *output) {
  ice_warn(output->mesh->comm->log,
           "%s holds no earlier steps of this run, so the result will have only those after year "
           "%.10g",
           steps->path, output->mesh->time / output->year);
}
