/* Off-process entries: those whose columns belong to other ranks. They are few, so the host sorts
 * them out. */
#include "base/memory.h"
#include "linalg/matrix.h"

/* On the host. The caller frees the items. */
typedef struct {
  ice_off_process_entry *items;
  ice_local count;
} entry_list;

static ice_localisation job_for(const ice_matrix *matrix, const ice_system *system,
                                const ice_global *first) {
  const ice_global *own = first + system->comm->rank;
  return (ice_localisation){.global = ice_matrix_global_columns(matrix),
                            .first = (ice_local)own[0],
                            .n_owned = (ice_local)(own[1] - own[0])};
}

static int by_column_and_row(const void *first, const void *second) {
  const ice_off_process_entry *a = first, *b = second;
  return a->column != b->column ? a->column - b->column : a->row - b->row;
}

/* Lists them by global column, and then by row. */
static ice_status find_entries(entry_list *off_process, const ice_matrix *matrix,
                               const ice_system *system, const ice_global *first, ice_error *err) {
  ice_localisation job = job_for(matrix, system, first);
  const ice_local n_rows = matrix->rows.n_rows + matrix->n_ghost_rows;
  ice_local *counters = ice_system_array(system, 2, sizeof *counters);
  job.n_off_process = counters;
  ICE_EACH(system, list_off_process, &job, n_rows);
  off_process->count = 0;
  ice_system_copy(system, &off_process->count, counters, sizeof *counters);

  job.n_off_process = counters ? counters + 1 : NULL;
  job.off_process = ice_system_array(system, off_process->count, sizeof *job.off_process);
  ICE_EACH(system, list_off_process, &job, n_rows);
  off_process->items =
      ice_system_download(system, job.off_process, off_process->count, sizeof *job.off_process);
  qsort(off_process->items, off_process->count, sizeof *off_process->items, by_column_and_row);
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

/* Makes their columns ghosts: sets the local columns of the matrix, and the halo of those. */
static void number_ghost_columns(const entry_list *off_process, ice_matrix *matrix,
                                 const ice_system *system, const ice_global *first) {
  int64_t *ghosts = ice_alloc(off_process->count, sizeof *ghosts);
  ice_local *columns = ice_alloc(off_process->count, sizeof *columns), n_ghosts = 0;
  for (const ice_off_process_entry *s = off_process->items;
       s < off_process->items + off_process->count; s++)
    if (n_ghosts == 0 || columns[n_ghosts - 1] != s->column) {
      ghosts[n_ghosts] = columns[n_ghosts] = s->column;
      n_ghosts++;
    }
  matrix->columns = ask_for(system, first, ghosts, n_ghosts);

  ice_localisation job = job_for(matrix, system, first);
  ice_local *on_device = ice_system_upload(system, columns, n_ghosts, sizeof *columns);
  job.ghosts = on_device;
  job.n_ghosts = n_ghosts;
  const ice_local n_entries = ice_halo_length(&matrix->ghost_entries);
  job.column = matrix->rows.column = ice_system_unset_array(system, n_entries, sizeof *job.column);
  ICE_EACH(system, localise_entry, &job, n_entries);
  ice_system_release(system, on_device);
  free(columns);
  free(ghosts);
}

static void drop_ghost_rows(entry_list *list, ice_local n_rows) {
  const ice_local count = list->count;
  list->count = 0;
  for (ice_local i = 0; i < count; i++)
    if (list->items[i].row < n_rows) list->items[list->count++] = list->items[i];
}

typedef struct {
  int64_t column, row; /* over all ranks */
} global_entry;

/* Sends them to the ranks that own their columns, and returns those that arrive, as entries in
 * ghost columns of `transpose`. Sets the halos that will bring those ghosts, and the entries'
 * blocks. */
static entry_list send_to_owners(const entry_list *off_process, ice_matrix *matrix,
                                 ice_matrix *transpose, const ice_system *system,
                                 const ice_global *first, const ice_global *first_row) {
  const int rank = system->comm->rank;
  global_entry *entries = ice_alloc(off_process->count, sizeof *entries);
  ice_local *sources = ice_alloc(off_process->count, sizeof *sources);
  for (ice_local i = 0; i < off_process->count; i++) {
    entries[i] =
        (global_entry){off_process->items[i].column, first_row[rank] + off_process->items[i].row};
    sources[i] = off_process->items[i].source;
  }
  ice_route route = ice_route_create(system->comm, first, &entries->column, 2, off_process->count);
  entries = ice_route_send(&route, entries, sizeof *entries);
  matrix->off_process = ice_halo_create(system, route.sent_before, route.received_before, sources,
                                        ice_halo_length(&matrix->ghost_entries));
  const ice_local count = (ice_local)route.n_received;
  ice_route_free(&route);
  free(sources);

  int64_t *ghosts = ice_alloc(count, sizeof *ghosts);
  for (ice_local i = 0; i < count; i++) ghosts[i] = entries[i].row;
  const int64_t n_ghosts = ice_sort_unique(ghosts, count);
  transpose->columns = ask_for(system, first_row, ghosts, n_ghosts);

  const entry_list arrived = {ice_alloc(count, sizeof *arrived.items), count};
  for (ice_local i = 0; i < count; i++)
    arrived.items[i] = (ice_off_process_entry){
        matrix->rows.n_rows + (ice_local)ice_sorted_place(ghosts, n_ghosts, entries[i].row),
        (ice_local)(entries[i].column - first[rank]), matrix->off_process.first_ghost + i};
  free(ghosts);
  free(entries);
  return arrived;
}

ice_status ice_matrix_localise(ice_matrix *matrix, ice_system *system, const ice_global *first,
                               ice_matrix *transpose, const ice_global *first_row, ice_error *err) {
  const int rank = system->comm->rank;
  const ice_local n_columns = (ice_local)(first[rank + 1] - first[rank]);
  ice_sparse *rows = &matrix->rows;
  entry_list off_process = {0}, arrived = {0};
  if (transpose)
    *transpose = (ice_matrix){
        .rows = {.kind = rows->kind == ICE_TO_FINE ? ICE_FINE_TRANSPOSED : ICE_COARSE_TRANSPOSED,
                 .n_rows = n_columns},
        .columns.first_ghost = rows->n_rows};
  if (system->comm->size == 1) {
    rows->column = rows->global_column;
    matrix->columns.first_ghost = n_columns;
  } else if (!find_entries(&off_process, matrix, system, first, err)) {
    number_ghost_columns(&off_process, matrix, system, first);
    drop_ghost_rows(&off_process, rows->n_rows);
    if (transpose)
      arrived = send_to_owners(&off_process, matrix, transpose, system, first, first_row);
  }

  if (transpose && !err->status) {
    ice_off_process_entry *extra =
        ice_system_upload(system, arrived.items, arrived.count, sizeof *extra);
    const ice_transposition job = {.lists = ice_matrix_columns(matrix),
                                   .off_process = extra,
                                   .order = ice_halo_ordering(system, &transpose->columns)};
    ice_sparse_transpose(&transpose->rows, system, job, rows->n_rows, arrived.count, true);
    ice_system_release(system, extra);
  }
  free(arrived.items);
  free(off_process.items);
  return err->status;
}
