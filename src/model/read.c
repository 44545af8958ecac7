#include "model/read.h"

#include "base/text.h"
#include "forcing/dependencies.h"
#include "setup/memory_estimate.h"

#include <stdlib.h>

ice_status ice_load_and_announce(ice_problem *problem, ice_error *err) {
  if (ice_problem_load_mesh(problem, err) || ice_problem_load_fields(problem, err))
    return err->status;
  ice_dependencies_mark_forced(problem);
  char *laws = ice_deck_describe_laws(&problem->deck);
  ice_say(problem->comm->log, "%s: %s vertices, %s triangles%s",
          problem->deck.title ? problem->deck.title : problem->deck.path,
          ice_count(problem->mesh.nodes.total).text, ice_count(problem->mesh.faces.total).text,
          laws);
  free(laws);
  return ICE_OK;
}

ice_status ice_model_read(ice_problem *problem, ice_processor *processor, ice_error *err) {
  if (!ice_processor_open(processor, problem->comm, &problem->deck, err) &&
      !ice_memory_check(problem, processor, err) && !ice_load_and_announce(problem, err))
    ice_processor_announce(processor, problem->comm);
  return err->status;
}
