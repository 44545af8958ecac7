#include "linalg/aggregates.h"

#include "base/memory.h"

enum { MOST_DISTANCE = 3 };

/* `highest` has an array for each distance, from 0 on. */
static void decide_some(ice_aggregation *job, ice_system *system, const ice_halo *halo,
                        int distance, uint32_t **highest) {
  for (int d = 0; d < distance; d++) {
    job->nearby = highest[d];
    ice_halo_update(system, halo, job->nearby, sizeof *job->nearby);
    if (d + 1 == distance) break;
    job->farther = highest[d + 1];
    ICE_EACH(system, spread_priority, job, job->a.n_rows);
  }
  ICE_EACH(system, decide_root, job, job->a.n_rows);
  job->is_first_round = false;
}

/* The highest undecided priority wins in each round, so this ends. It takes about ten. Late rounds
 * cost less than asking whether they are needed. */
static void choose_roots(ice_aggregation *job, ice_system *system, const ice_halo *halo,
                         int distance) {
  enum { ROUNDS_AT_ONCE = 3 };
  uint32_t *highest[MOST_DISTANCE] = {job->priority};
  for (int d = 1; d < distance; d++)
    highest[d] = ice_system_array(system, ice_halo_length(halo), sizeof **highest);
  for (bool undecided = true; undecided;) {
    ice_local *flags = ice_system_array(system, ROUNDS_AT_ONCE, sizeof *flags);
    for (int round = 0; round < ROUNDS_AT_ONCE; round++) {
      job->undecided = flags ? flags + round : NULL;
      decide_some(job, system, halo, distance, highest);
    }
    ice_local some_undecided = 0;
    ice_system_copy(system, &some_undecided, job->undecided, sizeof some_undecided);
    int64_t reports[] = {some_undecided, !flags}; /* and whether the processor has failed */
    ice_system_release(system, flags);
    ice_comm_max(system->comm, reports, ICE_COUNT(reports));
    undecided = reports[0] && !reports[1];
  }
  for (int d = 1; d < MOST_DISTANCE; d++) ice_system_release(system, highest[d]);
}

ice_status ice_aggregates_create(ice_aggregates *aggregates, ice_system *system,
                                 const ice_matrix *a, ice_global first, int distance,
                                 ice_error *err) {
  const ice_halo *halo = &a->columns;
  const ice_local n_rows = a->rows.n_rows, length = ice_halo_length(halo);
  ice_aggregation job = {
      .a = a->rows,
      .first = first,
      .is_first_round = true,
      .strongest = ice_system_array(system, length, sizeof *job.strongest),
      .strong = ice_system_array(system, a->rows.n_entries, sizeof *job.strong),
      .priority = ice_system_array(system, length, sizeof *job.priority),
      .aggregate_of = ice_system_array(system, length + 1, sizeof *job.aggregate_of),
      .aggregate_before = ice_system_array(system, length + 1, sizeof *job.aggregate_of)};
  ICE_EACH(system, find_strongest, &job, n_rows);
  ice_halo_update(system, halo, job.strongest, sizeof *job.strongest);
  ICE_EACH(system, mark_strong, &job, n_rows);
  choose_roots(&job, system, halo, distance);

  ICE_EACH(system, count_root, &job, n_rows);
  ice_global *first_aggregate = ice_comm_starts(
      system->comm, system->backend->prefix_sum(system->queue, job.aggregate_before, n_rows));
  job.first_aggregate = (ice_local)first_aggregate[system->comm->rank];
  ICE_EACH(system, number_root, &job, n_rows);
  /* The last round is for nodes whose only connections are weak beside their neighbours' others. */
  for (int round = 0; round <= distance; round++) {
    ice_local *before = job.aggregate_of;
    job.aggregate_of = job.aggregate_before;
    job.aggregate_before = before;
    ice_halo_update(system, halo, before, sizeof *before);
    ICE_EACH(system, join_aggregate, &job, n_rows);
  }
  ice_halo_update(system, halo, job.aggregate_of, sizeof *job.aggregate_of);

  *aggregates = (ice_aggregates){job.aggregate_of, job.strong, first_aggregate};
  ice_system_release(system, job.aggregate_before);
  ice_system_release(system, job.priority);
  ice_system_release(system, job.strongest);
  return ice_system_finish(system, NULL, err);
}

void ice_aggregates_free(ice_aggregates *aggregates, const ice_system *system) {
  ice_system_release(system, aggregates->aggregate_of);
  ice_system_release(system, aggregates->strong);
  free(aggregates->first);
}
