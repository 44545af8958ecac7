/* Sparse matrices whose rows are shared out among the ranks, and how their patterns are made.
 * All collective. After a failure a matrix is fit only to be freed. */
#ifndef ICE_LINALG_MATRIX_H
#define ICE_LINALG_MATRIX_H

#include "linalg/halo.h"

typedef struct {
  ice_sparse rows;
  ice_local n_ghost_rows; /* which follow its own */
  ice_halo columns;       /* of the vectors that it multiplies */
  ice_halo ghost_entries; /* fills the rows of ghosts, which the right factor of a product has */
  ice_halo off_process;   /* brings the blocks of other ranks that its transpose reads */
} ice_matrix;

/* The pattern of the Jacobian, with its values allocated. */
ice_status ice_matrix_of_mesh(ice_matrix *matrix, ice_system *system, ice_error *err);

/* The pattern of a product, in global columns. If it is to be a right factor, `ghost_rows` says
 * which rows of other ranks it needs, and those follow its own. */
ice_status ice_matrix_of_union(ice_matrix *matrix, ice_system *system, ice_block_kind kind,
                               ice_local n_rows, ice_union lists, const ice_halo *ghost_rows,
                               ice_error *err);

/* Converts a matrix's global column indices to local ones, in its ghost rows too, and sets up their
 * halo. Rank r owns the columns from first[r] on, and the rows from first_row[r] on. Unless it is
 * NULL, `transpose` receives the pattern of the transpose. */
ice_status ice_matrix_localise(ice_matrix *matrix, ice_system *system, const ice_global *first,
                               ice_matrix *transpose, const ice_global *first_row, ice_error *err);

/* Not collective. Fills in the pattern of `out` from the lists of `n_rows` rows and the job's
 * off-process entries. `with_sources` also records where each entry's block lies. */
void ice_sparse_transpose(ice_sparse *out, const ice_system *system, ice_transposition job,
                          ice_local n_rows, ice_local n_off_process, bool with_sources);

/* Allocates the values, including those that come from other ranks. */
void ice_matrix_allocate(ice_matrix *matrix, const ice_system *system);

/* Once its own values are set, this fetches those of other ranks. */
void ice_matrix_share(ice_matrix *matrix, ice_system *system);

void ice_matrix_free(ice_matrix *matrix, const ice_system *system); /* accepts a zeroed matrix */

/* Runs a pass with this matrix, while the ghosts of `x` are exchanged. `x` must include them. */
void ice_matrix_pass(const ice_matrix *matrix, ice_system *system, float *x, ice_pass pass);

/* The same where `x` has its ghosts already; not collective. */
void ice_matrix_pass_alone(const ice_matrix *matrix, const ice_system *system, ice_pass pass);

/* Not collective. The inverse of a small ICE_COARSE matrix that one rank holds whole, as a full
 * matrix in the back end's memory. Unknowns that add no stiffness of their own are left out. */
double *ice_dense_inverse(const ice_system *system, const ice_sparse *matrix);

static inline ice_lists ice_matrix_columns(const ice_matrix *matrix) {
  return (ice_lists){.start = matrix->rows.start, .item = matrix->rows.column};
}

static inline ice_lists ice_matrix_global_columns(const ice_matrix *matrix) {
  return (ice_lists){.start = matrix->rows.start, .item = matrix->rows.global_column};
}

#endif
