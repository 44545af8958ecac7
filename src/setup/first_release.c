#include "setup/first_release.h"

#include "setup/fingerprint.h"

void ice_first_release_adopt_fingerprint(ice_problem *problem, ice_request request) {
  if (!problem->is_of_first_release) return;
  ice_comm quiet = *problem->comm;
  quiet.log = NULL;
  request.earlier = &problem->deck;
  ice_problem then;
  ice_error err = {0}; /* a deck that fails here is not the checkpoint's, as will be found */
  if (!ice_problem_open(&then, &quiet, request, &err)) {
    then.ignores_edges = true;
    if (!ice_problem_load_mesh(&then, &err) && !ice_problem_load_fields(&then, &err))
      problem->adopted_fingerprint = ice_problem_fingerprint(&then);
  }
  ice_problem_free(&then);
}
