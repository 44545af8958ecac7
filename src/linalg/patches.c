#include "linalg/patches.h"

#include "base/memory.h"

/* A patch reads ghosts if other ranks need some of its rows. */
static void list_patches(ice_sparse *a, const ice_system *system) {
  const int grain = system->domain->grain;
  const int per_tile = (grain + ICE_PATCH_ROWS - 1) / ICE_PATCH_ROWS;
  const int64_t most = (a->n_rows / grain + 1) * (int64_t)per_tile;
  bool *on_border = ice_alloc(most, sizeof *on_border);
  for (ice_local i = 0; i < system->halo.n_sent; i++) {
    const ice_local row = system->halo.sent[i];
    on_border[row / grain * per_tile + row % grain / ICE_PATCH_ROWS] = true;
  }
  ice_patch *patches = ice_alloc(most, sizeof *patches);
  for (int is_border = 1; is_border >= 0; is_border--) {
    for (ice_local row = 0, p = 0; row < a->n_rows; p++) {
      const ice_patch patch = ice_patch_around(grain, a->n_rows, row);
      if (on_border[p] == is_border) patches[a->n_patches++] = patch;
      row = patch.end;
    }
    if (is_border) a->n_border_patches = a->n_patches;
  }
  a->patches = ice_system_upload(system, patches, a->n_patches, sizeof *patches);
  free(patches);
  free(on_border);
}

ice_patching ice_patches_create(ice_matrix *a, const ice_system *system) {
  const ice_local n_rows = a->rows.n_rows;
  list_patches(&a->rows, system);
  ice_patching job = {.a = a->rows,
                      .grain = system->domain->grain,
                      .rows_before = ice_system_array(system, n_rows + 1, sizeof(ice_local)),
                      .entries_before = ice_system_array(system, n_rows + 1, sizeof(ice_local))};
  ICE_EACH(system, find_patch_entries, &job, job.a.n_patches);
  ICE_EACH(system, count_crossings, &job, n_rows);
  ice_sparse *crossings = &job.crossings;
  crossings->n_rows = system->backend->prefix_sum(system->queue, job.rows_before, n_rows);
  crossings->n_entries = system->backend->prefix_sum(system->queue, job.entries_before, n_rows);
  job.row = ice_system_array(system, crossings->n_rows, sizeof *job.row);
  crossings->start = ice_system_array(system, crossings->n_rows + 1, sizeof *crossings->start);
  crossings->column = ice_system_array(system, crossings->n_entries, sizeof *crossings->column);
  ICE_EACH(system, list_crossings, &job, n_rows);
  ice_system_release(system, job.rows_before);
  ice_system_release(system, job.entries_before);
  job.rows_before = job.entries_before = NULL;
  return job;
}

void ice_patches_free(ice_patching *patching, const ice_system *system) {
  ice_system_release(system, patching->row);
  ice_system_release(system, patching->crossings.start);
  ice_system_release(system, patching->crossings.column);
  *patching = (ice_patching){0};
}

void ice_patches_weigh(const ice_patching *patching, const ice_system *system) {
  ICE_EACH(system, invert_vertex, patching, patching->a.n_rows);
  ICE_EACH(system, weigh_crossings, patching, patching->crossings.n_rows);
}

/* The changes of the border travel while the interior is smoothed. */
void ice_patches_smooth(const ice_patching *patching, ice_system *system, ice_patch_smoothing job) {
  job.a = patching->a;
  job.inverse = patching->inverse;
  system->backend->algebra->smooth(system->op, ICE_BORDER_TILES, &job);
  ice_halo_begin(system, &system->halo, job.change, sizeof(ice_vec2f));
  system->backend->algebra->smooth(system->op, ICE_INTERIOR_TILES, &job);
  ice_halo_end(system, &system->halo, job.change, sizeof(ice_vec2f));

  ice_patching crossing = *patching;
  crossing.change = job.change;
  crossing.residual = job.residual;
  ICE_EACH(system, cross_patches, &crossing, crossing.crossings.n_rows);
}
