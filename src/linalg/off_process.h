/* The entries of a matrix whose columns belong to other ranks. They are few, so the host sorts
 * them out. All collective; rank r owns the columns from first[r] on. */
#ifndef ICE_LINALG_OFF_PROCESS_H
#define ICE_LINALG_OFF_PROCESS_H

#include "linalg/matrix.h"

/* On the host. The caller frees the items. */
typedef struct {
  ice_stray *items;
  ice_local count;
} ice_strays;

/* Lists them by name, and then by row. */
ice_status ice_strays_find(ice_strays *strays, const ice_matrix *matrix, const ice_system *system,
                           const ice_global *first, ice_error *err);

/* Makes their columns ghosts: sets the matrix's columns, and the halo of those. */
void ice_strays_localise(const ice_strays *strays, ice_matrix *matrix, const ice_system *system,
                         const ice_global *first);

/* Sends them to the ranks that own their columns, and returns those that arrive, as entries of the
 * ghosts of `transpose`. Sets the halos that will bring those ghosts, and the entries' blocks. */
ice_strays ice_strays_send(const ice_strays *strays, ice_matrix *matrix, ice_matrix *transpose,
                           const ice_system *system, const ice_global *first,
                           const ice_global *first_row);

#endif
