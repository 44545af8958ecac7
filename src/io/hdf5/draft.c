#include "io/hdf5/draft.h"

#include "base/memory.h"
#include "io/common/hdf5_file.h"
#include "io/hdf5/write.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct ice_draft {
  ice_atomic_file file;
  const char *method; /* its attribute has a fixed length */
  int n_arrays, n_threads;
  ice_placed_array *arrays; /* those of the layout; without a count if they are left for later */
  bool *is_written;
  pthread_t thread;
  bool has_thread;
  atomic_bool must_stop;
};

static bool write_array(const ice_draft *draft, int i) {
  return draft->arrays[i].count && !draft->must_stop &&
         ice_array_write_directly(&draft->arrays[i], draft->file.temporary, draft->n_threads) == 0;
}

/* With time to spare, it fills the others with zeros. Their pages are then there for the values. */
static void *write_in_background(void *context) {
  ice_draft *draft = context;
  for (int i = 0; i < draft->n_arrays; i++)
    draft->is_written[i] = draft->arrays[i].array.values && write_array(draft, i);
  for (int i = 0; i < draft->n_arrays; i++)
    if (!draft->arrays[i].array.values && draft->arrays[i].array.kind == ICE_REALS)
      write_array(draft, i);
  return NULL;
}

static void place_arrays(const ice_hdf5_target *to, const void *context) {
  const ice_draft *draft = context;
  for (int i = 0; i < draft->n_arrays; i++)
    draft->arrays[i] = ice_hdf5_place_array(to, &to->layout->arrays[i]);
}

static void lay_out(ice_draft *draft, const ice_output *output, ice_error *err) {
  ice_hdf5_lock();
  ice_layout layout = ice_layout_create(output, NULL);
  draft->n_arrays = layout.n_arrays;
  draft->arrays = ice_alloc(layout.n_arrays, sizeof *draft->arrays);
  draft->is_written = ice_alloc(layout.n_arrays, sizeof *draft->is_written);
  const ice_hdf5_target to = {&layout, &draft->file, .err = err};
  ice_hdf5_define(to);
  ice_hdf5_fill(to, place_arrays, draft);
  ice_layout_free(&layout);
  ice_file_unlock();
}

ice_draft *ice_draft_begin(const ice_output *output, const char *path) {
  enum { MOST_THREADS = 4 }; /* more would hold up the one that feeds the GPU */
  ice_draft *draft = ice_alloc(1, sizeof *draft);
  draft->method = output->solution->record.method;
  draft->n_threads = (int)ice_min(MOST_THREADS, omp_get_max_threads() - 1);
  ice_error err = {0};
  if (ice_atomic_file_begin(&draft->file, output->mesh->comm, path, &err) ||
      !*draft->file.temporary) {
    free(draft);
    return NULL;
  }
  lay_out(draft, output, &err);
  draft->has_thread =
      !err.status && pthread_create(&draft->thread, NULL, write_in_background, draft) == 0;
  if (draft->has_thread) return draft;
  ice_draft_abandon(draft);
  return NULL;
}

static void stop_thread(ice_draft *draft) {
  draft->must_stop = true;
  if (draft->has_thread) pthread_join(draft->thread, NULL);
  draft->has_thread = false;
}

static void destroy(ice_draft *draft) {
  free(draft->is_written);
  free(draft->arrays);
  free(draft);
}

static void write_rest(const ice_hdf5_target *to, const void *context) {
  const ice_draft *draft = context;
  ice_hdf5_write_totals(to);
  ice_hdf5_write_history(to);
  for (int i = 0; i < draft->n_arrays; i++)
    if (!draft->is_written[i]) ice_hdf5_write_whole_array(to, &to->layout->arrays[i]);
}

bool ice_draft_finish(ice_draft *draft, const ice_output *output) {
  if (!draft) return false;
  stop_thread(draft);
  ice_error err = {0};
  ice_hdf5_lock();
  ice_layout layout = ice_layout_create(output, NULL);
  const bool still_fits = layout.n_arrays == draft->n_arrays &&
                          strcmp(draft->method, output->solution->record.method) == 0;
  if (still_fits && !ice_atomic_file_reserve(&draft->file, ice_layout_bytes(&layout), false, &err))
    ice_hdf5_fill((ice_hdf5_target){&layout, &draft->file, .err = &err}, write_rest, draft);
  ice_layout_free(&layout);
  ice_file_unlock();
  if (still_fits)
    ice_atomic_file_finish(&draft->file, false, &err);
  else
    ice_atomic_file_abandon(&draft->file);
  destroy(draft);
  return still_fits && !err.status;
}

void ice_draft_abandon(ice_draft *draft) {
  if (!draft) return;
  stop_thread(draft);
  ice_atomic_file_abandon(&draft->file);
  destroy(draft);
}
