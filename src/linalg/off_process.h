/* The entries of a matrix whose columns belong to other ranks. They are few, so the host sorts
 * them out. All collective; rank r owns the columns from first[r] on. */
#ifndef ICE_LINALG_OFF_PROCESS_H
#define ICE_LINALG_OFF_PROCESS_H

#include "linalg/matrix.h"

/* On the host. The caller frees the items. */
typedef struct {
  ice_off_process_entry *items;
  ice_local count;
} ice_off_process;

/* Lists them by name, and then by row. */
ice_status ice_off_process_find(ice_off_process *off_process, const ice_matrix *matrix,
                                const ice_system *system, const ice_global *first, ice_error *err);

/* Makes their columns ghosts: sets the matrix's columns, and the halo of those. */
void ice_off_process_localise(const ice_off_process *off_process, ice_matrix *matrix,
                              const ice_system *system, const ice_global *first);

/* Sends them to the ranks that own their columns, and returns those that arrive, as entries of the
 * ghosts of `transpose`. Sets the halos that will bring those ghosts, and the entries' blocks. */
ice_off_process ice_off_process_send(const ice_off_process *off_process, ice_matrix *matrix,
                                     ice_matrix *transpose, const ice_system *system,
                                     const ice_global *first, const ice_global *first_row);

#endif
