#include "linalg/off_process.h"

#include "base/memory.h"

static ice_localisation job_for(const ice_matrix *matrix, const ice_system *system,
                                const ice_global *first) {
  const ice_global *own = first + system->comm->rank;
  return (ice_localisation){.names = ice_matrix_global_columns(matrix),
                            .first = (ice_local)own[0],
                            .n_owned = (ice_local)(own[1] - own[0])};
}

static int by_name_and_row(const void *first, const void *second) {
  const ice_off_process_entry *a = first, *b = second;
  return a->column != b->column ? a->column - b->column : a->row - b->row;
}

ice_status ice_off_process_find(ice_off_process *off_process, const ice_matrix *matrix,
                                const ice_system *system, const ice_global *first, ice_error *err) {
  ice_localisation job = job_for(matrix, system, first);
  ice_local *counters = ice_system_array(system, 2, sizeof *counters);
  job.n_off_process = counters;
  ICE_EACH(system, list_off_process, &job, matrix->rows.n_rows);
  off_process->count = 0;
  system->backend->copy(system->op, &off_process->count, counters, sizeof *counters);

  job.n_off_process = counters ? counters + 1 : NULL;
  job.off_process = ice_system_array(system, off_process->count, sizeof *job.off_process);
  ICE_EACH(system, list_off_process, &job, matrix->rows.n_rows);
  off_process->items =
      ice_system_download(system, job.off_process, off_process->count, sizeof *job.off_process);
  qsort(off_process->items, off_process->count, sizeof *off_process->items, by_name_and_row);
  ice_system_release(system, job.off_process);
  ice_system_release(system, counters);
  return ice_system_finish(system, NULL, err);
}

/* The halo that brings the items with these numbers, which ascend. */
static ice_halo ask_for(const ice_system *system, const ice_global *first, const int64_t *ghosts,
                        int64_t count) {
  const ice_global *own = first + system->comm->rank;
  ice_route route = ice_route_create(system->comm, first, ghosts, 1, count);
  int64_t *asked =
      ice_route_send(&route, ice_duplicate(ghosts, count, sizeof *ghosts), sizeof *asked);
  ice_local *places = ice_alloc(route.n_received, sizeof *places);
  for (int64_t i = 0; i < route.n_received; i++) places[i] = (ice_local)(asked[i] - own[0]);
  const ice_halo halo = ice_halo_answering(system, &route, places, (ice_local)(own[1] - own[0]));
  free(places);
  free(asked);
  ice_route_free(&route);
  return halo;
}

void ice_off_process_localise(const ice_off_process *off_process, ice_matrix *matrix,
                              const ice_system *system, const ice_global *first) {
  int64_t *ghosts = ice_alloc(off_process->count, sizeof *ghosts);
  ice_local *names = ice_alloc(off_process->count, sizeof *names), n_ghosts = 0;
  for (const ice_off_process_entry *s = off_process->items;
       s < off_process->items + off_process->count; s++)
    if (n_ghosts == 0 || names[n_ghosts - 1] != s->column) {
      ghosts[n_ghosts] = names[n_ghosts] = s->column;
      n_ghosts++;
    }
  matrix->columns = ask_for(system, first, ghosts, n_ghosts);

  ice_localisation job = job_for(matrix, system, first);
  ice_local *names_there = ice_system_upload(system, names, n_ghosts, sizeof *names);
  job.ghosts = names_there;
  job.n_ghosts = n_ghosts;
  job.column = matrix->rows.column =
      ice_system_array(system, matrix->rows.n_entries, sizeof *job.column);
  ICE_EACH(system, localise_entry, &job, matrix->rows.n_entries);
  ice_system_release(system, names_there);
  free(names);
  free(ghosts);
}

typedef struct {
  int64_t column, row; /* over all ranks */
} traveller;

ice_off_process ice_off_process_send(const ice_off_process *off_process, ice_matrix *matrix,
                                     ice_matrix *transpose, const ice_system *system,
                                     const ice_global *first, const ice_global *first_row) {
  const int rank = system->comm->rank;
  traveller *travellers = ice_alloc(off_process->count, sizeof *travellers);
  ice_local *sources = ice_alloc(off_process->count, sizeof *sources);
  for (ice_local i = 0; i < off_process->count; i++) {
    travellers[i] =
        (traveller){off_process->items[i].column, first_row[rank] + off_process->items[i].row};
    sources[i] = off_process->items[i].source;
  }
  ice_route route =
      ice_route_create(system->comm, first, &travellers->column, 2, off_process->count);
  travellers = ice_route_send(&route, travellers, sizeof *travellers);
  matrix->off_process = ice_halo_create(system, route.sent_before, route.received_before, sources,
                                        ice_halo_length(&matrix->ghost_entries));
  const ice_local count = (ice_local)route.n_received;
  ice_route_free(&route);
  free(sources);

  int64_t *ghosts = ice_alloc(count, sizeof *ghosts);
  for (ice_local i = 0; i < count; i++) ghosts[i] = travellers[i].row;
  const int64_t n_ghosts = ice_sort_unique(ghosts, count);
  transpose->columns = ask_for(system, first_row, ghosts, n_ghosts);

  const ice_off_process arrived = {ice_alloc(count, sizeof *arrived.items), count};
  for (ice_local i = 0; i < count; i++)
    arrived.items[i] = (ice_off_process_entry){
        matrix->rows.n_rows + (ice_local)ice_sorted_place(ghosts, n_ghosts, travellers[i].row),
        (ice_local)(travellers[i].column - first[rank]), matrix->off_process.first_ghost + i};
  free(ghosts);
  free(travellers);
  return arrived;
}
