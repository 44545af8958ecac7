/* The sparse algebra of the back ends that work in host memory. */
#include "backend/host.h"
#include "base/memory.h"

enum { WORTH_THREADS = 2048 }; /* rows */

void ice_host_list_triangles(ice_operator *op, ice_local *triangles) {
  const ice_domain *domain = ((const ice_host_operator *)op)->domain;
  ice_copy_in_parallel(triangles, domain->triangles, domain->n_faces * sizeof *domain->triangles);
}

/* Each thread has its own copy of the job, which the compiler knows that no store can change. */
#define DEFINE_LOOP(name, job_type)                                                                \
  static void loop_##name(ice_queue *queue, const void *given, ice_local count, int grain) {       \
    (void)queue, (void)grain;                                                                      \
    _Pragma("omp parallel if (count > WORTH_THREADS)") {                                           \
      const job_type job = *(const job_type *)given;                                               \
      _Pragma("omp for nowait") for (ice_local i = 0; i < count; i++) ice_##name(&job, i);         \
    }                                                                                              \
  }

static void sum_in_grains(ice_queue *queue, double (*sum_of)(const void *, ice_local, ice_local),
                          const void *job, ice_local count, int grain) {
  ice_exact_sum sum = {0};
#pragma omp parallel for if (count > WORTH_THREADS) reduction(exact : sum)
  for (ice_local first = 0; first < count; first += grain)
    ice_exact_sum_add(&sum, sum_of(job, first, (ice_local)ice_min(first + grain, count)));
  ice_exact_sum_merge(queue->sums, &sum);
}

#define DEFINE_SUMMED_LOOP(name, job_type)                                                         \
  static double sum_##name(const void *given, ice_local first, ice_local end) {                    \
    const job_type job = *(const job_type *)given;                                                 \
    double sum = 0;                                                                                \
    for (ice_local i = first; i < end; i++) sum += ice_##name(&job, i);                            \
    return sum;                                                                                    \
  }                                                                                                \
  static void loop_##name(ice_queue *queue, const void *job, ice_local count, int grain) {         \
    sum_in_grains(queue, sum_##name, job, count, grain);                                           \
  }

ICE_LOOPS(DEFINE_LOOP)
ICE_SUMMED_LOOPS(DEFINE_SUMMED_LOOP)

void ice_host_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
#define NAME_LOOP(name, job_type) loop_##name,
  static void (*const loops[])(ice_queue *, const void *, ice_local,
                               int) = {ICE_LOOPS(NAME_LOOP) ICE_SUMMED_LOOPS(NAME_LOOP)};
  loops[loop](queue, job, count, grain);
}

ice_local ice_host_prefix_sum(ice_queue *queue, ice_local *values, ice_local count) {
  (void)queue;
  return ice_prefix_sum(values, count);
}

/* These are called by all threads of a team. */
ICE_POINTWISE void pass_rows(const ice_pass *pass, ice_block_kind kind) {
#pragma omp for nowait
  for (ice_local row = 0; row < pass->matrix.n_rows; row++)
    ice_pass_finish_row(pass, row, ice_pass_sum(pass, row, 0, 1, kind), ice_height(kind));
}

void ice_host_pass(ice_operator *op, ice_tile_set tiles, const ice_pass *pass) {
  (void)op;
  if (tiles == ICE_INTERIOR_TILES) return;
#pragma omp parallel if (pass->matrix.n_rows > WORTH_THREADS)
  {
    const ice_pass own = *pass;
    switch (own.matrix.kind) {
    case ICE_FINE: pass_rows(&own, ICE_FINE); break;
    case ICE_COARSE: pass_rows(&own, ICE_COARSE); break;
    case ICE_TO_FINE: pass_rows(&own, ICE_TO_FINE); break;
    case ICE_FINE_TRANSPOSED: pass_rows(&own, ICE_FINE_TRANSPOSED); break;
    case ICE_COARSE_TRANSPOSED: pass_rows(&own, ICE_COARSE_TRANSPOSED); break;
    }
  }
}

enum { HINTS = 1024 };

/* Gustavson's method. A row's columns are few, so their last bits nearly always tell them apart. */
ICE_POINTWISE void multiply_row(const ice_product *job, ice_local row, ice_local *hint,
                                ice_block_kind kind) {
  const ice_sparse *left = &job->left, *right = &job->right, *out = &job->out;
  const ice_block_kind right_kind = ice_kind_to(ice_width(kind));
  const ice_block_kind out_kind = ice_kind_to(ice_height(kind));
  const ice_local first = out->start[row], end = out->start[row + 1];
  for (ice_local at = first; at < end; at++) {
    hint[out->global_column[at] & (HINTS - 1)] = at;
    ice_entry_store(out, at, out_kind, ice_no_block());
  }
  for (ice_local e = left->start[row]; e < left->start[row + 1]; e++) {
    const ice_block factor = ice_entry_load(left, e, kind);
    const ice_local last = right->start[left->column[e] + 1];
    for (ice_local k = right->start[left->column[e]]; k < last; k++) {
      const ice_local name = right->global_column[k];
      ice_local at = hint[name & (HINTS - 1)];
      if (out->global_column[at] != name)
        at = ice_find_column(out->global_column, first, end, name);
      ice_entry_store(out, at, out_kind,
                      ice_block_multiply(ice_entry_load(out, at, out_kind), factor,
                                         ice_entry_load(right, k, right_kind), ice_width(kind)));
    }
  }
}

ICE_POINTWISE void multiply_rows(const ice_product *job, ice_block_kind kind) {
  ice_local hint[HINTS];
#pragma omp for nowait
  for (ice_local row = 0; row < job->out.n_rows; row++) multiply_row(job, row, hint, kind);
}

void ice_host_multiply(ice_queue *queue, const ice_product *product) {
  (void)queue;
#pragma omp parallel if (product->left.n_entries > WORTH_THREADS)
  {
    const ice_product own = *product;
    switch (own.left.kind) {
    case ICE_FINE: multiply_rows(&own, ICE_FINE); break;
    case ICE_COARSE: multiply_rows(&own, ICE_COARSE); break;
    case ICE_FINE_TRANSPOSED: multiply_rows(&own, ICE_FINE_TRANSPOSED); break;
    default: multiply_rows(&own, ICE_COARSE_TRANSPOSED); break;
    }
  }
}
