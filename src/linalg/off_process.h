/* Off-process entries: those whose columns belong to other ranks. They are few, so the host sorts
 * them out. */
#ifndef ICE_LINALG_OFF_PROCESS_H
#define ICE_LINALG_OFF_PROCESS_H

#include "linalg/matrix.h"

/* Collective. Converts a matrix's global column indices to local ones, and sets up their halo. Rank
 * r owns the columns from first[r] on, and the rows from first_row[r] on. Unless it is NULL,
 * `transpose` receives the pattern of the transpose. */
ice_status ice_matrix_localise(ice_matrix *matrix, ice_system *system, const ice_global *first,
                               ice_matrix *transpose, const ice_global *first_row, ice_error *err);

#endif
