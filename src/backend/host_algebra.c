/* The sparse algebra of the back ends that work in host memory. */
#include "backend/algebra.h"
#include "backend/host.h"
#include "base/memory.h"

void ice_host_list_triangles(ice_operator *op, ice_local *triangles) {
  const ice_domain *domain = ((const ice_host_operator *)op)->domain;
  ice_copy_in_parallel(triangles, domain->triangles, domain->n_faces * sizeof *domain->triangles);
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
#pragma omp parallel if (product->left.n_entries > ICE_WORTH_THREADS)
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
