#include "base/memory.h"
#include "linalg/matrix.h"

static double *to_dense(const ice_system *system, const ice_sparse *matrix, int n) {
  const ice_sparse copy = {
      .start = ice_system_download(system, matrix->start, matrix->n_rows + 1, sizeof(ice_local)),
      .column = ice_system_download(system, matrix->column, matrix->n_entries, sizeof(ice_local)),
      .value = ice_system_download(system, matrix->value, matrix->n_entries, sizeof(ice_block))};
  double *full = ice_alloc((int64_t)n * n, sizeof *full);
  for (ice_local row = 0; row < matrix->n_rows; row++)
    for (ice_local e = copy.start[row]; e < copy.start[row + 1]; e++)
      for (int k = 0; k < 9; k++) {
        const int i = 3 * row + k % 3, j = 3 * copy.column[e] + k / 3;
        const double half = 0.5 * copy.value[12 * e + 4 * (k / 3) + k % 3];
        full[i * n + j] += half;
        full[j * n + i] += half;
      }
  free(copy.start);
  free(copy.column);
  free(copy.value);
  return full;
}

/* Gauss-Jordan elimination in place. The matrix is positive semi-definite, so it needs no search
 * for pivots, and one that is left out takes its row and column with it. */
static void invert(double *a, int n) {
  double *diagonal = ice_alloc(n, sizeof *diagonal);
  for (int k = 0; k < n; k++) diagonal[k] = a[k * n + k];
  for (int k = 0; k < n; k++) {
    double *pivot_row = a + (int64_t)k * n;
    const double inverse = ice_pivot_inverse(pivot_row[k], diagonal[k]);
    pivot_row[k] = 1;
    for (int j = 0; j < n; j++) pivot_row[j] *= inverse;
    for (int i = 0; i < n; i++) {
      if (i == k) continue;
      double *row = a + (int64_t)i * n;
      const double factor = row[k];
      row[k] = 0;
      for (int j = 0; j < n; j++) row[j] -= factor * pivot_row[j];
    }
  }
  free(diagonal);
}

double *ice_dense_inverse(const ice_system *system, const ice_sparse *matrix) {
  const int n = 3 * matrix->n_rows;
  double *full = to_dense(system, matrix, n);
  invert(full, n);
  double *inverse = ice_system_upload(system, full, (int64_t)n * n, sizeof *full);
  free(full);
  return inverse;
}
