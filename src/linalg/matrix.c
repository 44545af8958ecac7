#include "linalg/matrix.h"

#include "base/memory.h"

/* The halo of the entries that lie in the rows of another. */
static ice_status follow_rows(ice_matrix *matrix, ice_system *system, const ice_halo *rows,
                              ice_error *err) {
  const int ranks = system->comm->size;
  ice_local *start =
      ice_system_download(system, matrix->rows.start, ice_halo_length(rows) + 1, sizeof *start);
  if (!ice_system_finish(system, NULL, err)) {
    int64_t n_sent = 0;
    for (ice_local i = 0; i < rows->n_sent; i++)
      n_sent += start[rows->sent[i] + 1] - start[rows->sent[i]];
    ice_local *sent = ice_alloc(n_sent, sizeof *sent);
    int64_t *sent_before = ice_alloc(ranks + 1, sizeof *sent_before);
    int64_t *received_before = ice_alloc(ranks + 1, sizeof *received_before);
    const ice_local *ghost_start = start + rows->first_ghost;
    for (int r = 0; r < ranks; r++) {
      sent_before[r + 1] = sent_before[r];
      for (int64_t i = rows->sent_before[r]; i < rows->sent_before[r + 1]; i++)
        for (ice_local e = start[rows->sent[i]]; e < start[rows->sent[i] + 1]; e++)
          sent[sent_before[r + 1]++] = e;
      received_before[r + 1] = ghost_start[rows->received_before[r + 1]] - ghost_start[0];
    }
    matrix->ghost_entries =
        ice_halo_create(system, sent_before, received_before, sent, ghost_start[0]);
    matrix->rows.n_entries = ghost_start[0];
    free(received_before);
    free(sent_before);
    free(sent);
  }
  free(start);
  return err->status;
}

ice_status ice_matrix_of_union(ice_matrix *matrix, ice_system *system, ice_block_kind kind,
                               ice_local n_rows, ice_union lists, const ice_halo *ghost_rows,
                               ice_error *err) {
  *matrix = (ice_matrix){.rows = {.kind = kind, .n_rows = n_rows}};
  ice_sparse *rows = &matrix->rows;
  const ice_local all_rows = ghost_rows ? ice_halo_length(ghost_rows) : n_rows;
  matrix->n_ghost_rows = all_rows - n_rows;
  lists.room = kind == ICE_COARSE ? 24 : 8;
  lists.short_rows = ice_system_unset_array(system, n_rows, lists.room * sizeof(ice_local));
  lists.start = rows->start = ice_system_array(system, all_rows + 1, sizeof *rows->start);
  ICE_EACH(system, count_union, &lists, n_rows);
  const bool has_ghosts = ghost_rows && system->comm->size > 1;
  if (has_ghosts) ice_halo_update(system, ghost_rows, rows->start, sizeof *rows->start);
  /* A rank that has failed sends whatever its buffer held, which must not size an array. */
  const bool has_failed = has_ghosts && ice_system_finish(system, NULL, err);
  if (!has_failed) {
    rows->n_entries = system->backend->prefix_sum(system->queue, rows->start, all_rows);
    matrix->ghost_entries.first_ghost = rows->n_entries;
    lists.global_column = rows->global_column =
        ice_system_unset_array(system, rows->n_entries, sizeof *rows->global_column);
    ICE_EACH(system, fill_union, &lists, n_rows);
  }
  ice_system_release(system, lists.short_rows);
  if (has_ghosts && !has_failed && !follow_rows(matrix, system, ghost_rows, err))
    ice_halo_update(system, &matrix->ghost_entries, rows->global_column,
                    sizeof *rows->global_column);
  return err->status;
}

void ice_sparse_transpose(ice_sparse *out, const ice_system *system, ice_transposition job,
                          ice_local n_rows, ice_local n_off_process, bool with_sources) {
  job.n_out = out->n_rows;
  job.start = job.cursor = out->start =
      ice_system_array(system, out->n_rows + 1, sizeof *out->start);
  ICE_EACH(system, transpose_row, &job, n_rows);
  ICE_EACH(system, transpose_off_process, &job, n_off_process);
  out->n_entries = system->backend->prefix_sum(system->queue, out->start, out->n_rows);

  job.cursor = ice_system_upload(system, out->start, out->n_rows, sizeof *job.cursor);
  job.unsorted = out->column = ice_system_unset_array(system, out->n_entries, sizeof *out->column);
  ICE_EACH(system, transpose_row, &job, n_rows);
  ICE_EACH(system, transpose_off_process, &job, n_off_process);
  ice_system_release(system, job.cursor);
  if (!with_sources) return;

  job.row = out->column = ice_system_unset_array(system, out->n_entries, sizeof *out->column);
  job.source = out->source = ice_system_unset_array(system, out->n_entries, sizeof *out->source);
  ICE_EACH(system, transpose_row, &job, n_rows);
  ICE_EACH(system, transpose_off_process, &job, n_off_process);
  ice_system_release(system, job.unsorted);
}

/* A vertex's row is the union of the corners of its triangles. */
ice_status ice_matrix_of_mesh(ice_matrix *matrix, ice_system *system, ice_error *err) {
  const ice_domain *domain = system->domain;
  const ice_ordering order = ice_halo_ordering(system, &system->halo);
  ice_local *corners =
      ice_system_unset_array(system, 3 * (int64_t)domain->n_faces, sizeof *corners);
  system->backend->algebra->list_triangles(system->op, corners);
  const ice_lists triangles = {.length = 3, .item = corners};
  ice_matrix faces = {.rows.n_rows = domain->n_owned};
  ice_sparse_transpose(&faces.rows, system, (ice_transposition){.lists = triangles},
                       domain->n_faces, 0, false);

  if (order.n_before)
    ICE_EACH(system, place_to_key, (&(ice_renumbering){order, .item = corners}),
             3 * domain->n_faces);
  ice_matrix_of_union(matrix, system, ICE_FINE, domain->n_owned,
                      (ice_union){.left = ice_matrix_columns(&faces), .right = triangles}, NULL,
                      err);
  ice_matrix_free(&faces, system);
  ice_system_release(system, corners);
  ice_sparse *rows = &matrix->rows;
  rows->column = ice_system_array(system, rows->n_entries + ICE_OVERREAD + 1, sizeof *rows->column);
  const ice_renumbering job = {order, rows->column, ice_matrix_global_columns(matrix)};
  if (!err->status) ICE_EACH(system, arrange_row, &job, rows->n_rows);
  ice_system_release(system, rows->global_column);
  rows->global_column = NULL;

  const ice_halo *halo = &system->halo;
  matrix->columns = ice_halo_create(system, halo->sent_before, halo->received_before, halo->sent,
                                    halo->first_ghost);
  ice_matrix_allocate(matrix, system);
  return ice_system_finish(system, NULL, err);
}

void ice_matrix_allocate(ice_matrix *matrix, const ice_system *system) {
  matrix->rows.value = ice_system_array(system,
                                        ice_halo_length(&matrix->ghost_entries) +
                                            matrix->off_process.n_ghosts + ICE_OVERREAD + 1,
                                        ice_block_bytes(matrix->rows.kind));
}

void ice_matrix_share(ice_matrix *matrix, ice_system *system) {
  const size_t size = ice_block_bytes(matrix->rows.kind);
  ice_halo_update(system, &matrix->ghost_entries, matrix->rows.value, size);
  ice_halo_update(system, &matrix->off_process, matrix->rows.value, size);
}

void ice_matrix_free(ice_matrix *matrix, const ice_system *system) {
  ice_sparse *rows = &matrix->rows;
  ice_system_release(system, rows->start);
  ice_system_release(system, rows->global_column);
  if (rows->column != rows->global_column) ice_system_release(system, rows->column);
  ice_system_release(system, rows->source);
  if (rows->kind < ICE_FINE_TRANSPOSED) ice_system_release(system, rows->value);
  ice_system_release(system, rows->patches);
  ice_halo_free(system, &matrix->columns);
  ice_halo_free(system, &matrix->ghost_entries);
  ice_halo_free(system, &matrix->off_process);
  *matrix = (ice_matrix){0};
}

void ice_matrix_pass(const ice_matrix *matrix, ice_system *system, float *x, ice_pass pass) {
  const size_t size = ice_motion_bytes(ice_width(matrix->rows.kind));
  pass.matrix = matrix->rows;
  pass.x = x;
  ice_halo_begin(system, &matrix->columns, x, size);
  system->backend->algebra->pass(system->op, ICE_INTERIOR_TILES, &pass);
  ice_halo_end(system, &matrix->columns, x, size);
  system->backend->algebra->pass(system->op, ICE_BORDER_TILES, &pass);
}

void ice_matrix_pass_alone(const ice_matrix *matrix, const ice_system *system, ice_pass pass) {
  pass.matrix = matrix->rows;
  system->backend->algebra->pass(system->op, ICE_INTERIOR_TILES, &pass);
  system->backend->algebra->pass(system->op, ICE_BORDER_TILES, &pass);
}
