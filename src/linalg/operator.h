/* Setting a system up, and applying its operator while the halos are exchanged. */
#ifndef ICE_LINALG_OPERATOR_H
#define ICE_LINALG_OPERATOR_H

#include "linalg/halo.h"

/* So far it has only a queue, for arrays and for loops that need no tiles. */
ice_system ice_system_open(const ice_comm *comm, const ice_backend *backend);

/* Gives it its operator and its halo. The arguments must outlive the system. A failure surfaces at
 * the next ice_system_finish(). */
void ice_system_connect(ice_system *system, const ice_domain *domain, const ice_tile_plan *plan,
                        const ice_sheet *sheet, bool direct);
void ice_system_free(ice_system *system); /* accepts a zeroed system */

/* Makes the operator that of the sheet as it is now. */
void ice_system_prepare(ice_system *system);

/* Collective. Sweeps all tiles, and brings the ghosts of `sweep->next` up to date. */
void ice_system_sweep(ice_system *system, const ice_sweep *sweep);

/* Collective. The norm of the residual of `velocity` [N], or NaN after a fault. Unless it is NULL,
 * `residual`, an array of the back end, receives that of each owned vertex in a tile with ice. */
double ice_system_residual(ice_system *system, const ice_vec2 *velocity, ice_vec2 *residual,
                           ice_error *err);

#endif
