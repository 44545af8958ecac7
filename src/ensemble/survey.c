#include "ensemble/survey.h"

#include "base/memory.h"
#include "base/text.h"
#include "setup/memory_estimate.h"

/* A member that found too little memory would take another solver, and so give other bits than it
 * does alone. Stretched triangles take up to twice the estimate, and a GPU's pool takes its memory
 * in large pieces. */
static const double MARGIN = 2, OVERHEAD = 64e6; /* the second in bytes */

typedef struct {
  int member;
  uint64_t stamp;
  ice_memory_estimate memory;
  bool keeps_checkpoint;
} finding;

/* Most likely its heading is misspelt, and all members would be the same. */
static ice_status refuse_idle_definition(const ice_deck *deck, const ice_row *row, ice_error *err) {
  const char *idle = ice_deck_idle_definition(deck);
  if (!idle) return ICE_OK;
  char *key = ice_text_format("define.%s", idle);
  const char *origin = deck->path;
  for (int i = 0; i < row->n_cells; i++)
    if (strcmp(row->cells[i].key, key) == 0) origin = row->cells[i].origin;
  ice_fail(err, ICE_BAD_INPUT,
           "%s: no expression uses %s, so setting it has no effect; check its spelling", origin,
           key);
  free(key);
  return err->status;
}

static ice_status look_at(const ice_member *member, ice_request request, finding *found,
                          ice_error *err) {
  ice_problem problem;
  request.row = &member->row;
  if (!ice_problem_open(&problem, &ice_comm_alone, request, err) &&
      !refuse_idle_definition(&problem.deck, &member->row, err) &&
      !ice_deck_stamp(&problem.deck, &found->stamp, err)) {
    found->memory = ice_memory_estimate_of(&problem);
    found->keeps_checkpoint =
        problem.deck.time.evolves && ice_deck_sets(&problem.deck, "checkpoint");
  }
  ice_problem_free(&problem);
  return ice_member_blame(member, err);
}

static void adopt(ice_member *member, const finding *found) {
  const ice_memory_estimate bytes = found->memory;
  const double to_solve = bytes.to_solve + bytes.for_levels;
  member->stamp = found->stamp;
  member->keeps_checkpoint = found->keeps_checkpoint;
  member->on_cpu = (ice_memory_need){OVERHEAD + MARGIN * (bytes.to_set_up + to_solve), 0};
  member->on_gpu = (ice_memory_need){OVERHEAD + MARGIN * bytes.to_set_up,
                                     OVERHEAD + MARGIN * (bytes.gpu_copies + to_solve)};
}

/* Each rank takes a run of rows, so the lowest rank's failure is that of the first bad row. */
ice_status ice_members_survey(ice_members *members, const ice_comm *comm, ice_request request,
                              ice_error *err) {
  const ice_slab own = ice_slab_of(members->count, comm->rank, comm->size);
  int64_t count = own.count;
  finding *found = ice_alloc(count, sizeof *found);
  for (int i = 0; i < count && !err->status; i++) {
    found[i].member = (int)own.first + i;
    look_at(&members->items[found[i].member], request, &found[i], err);
  }
  found = ice_comm_gather_lists(comm, found, &count, sizeof *found);
  if (!ice_agree(comm, err))
    for (int i = 0; i < count; i++) adopt(&members->items[found[i].member], &found[i]);
  free(found);
  return err->status;
}
