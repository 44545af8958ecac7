/* The equations on the processors of all ranks: a back end's operator, and the traffic between
 * its copies. Everything here is collective. */
#ifndef ICE_SOLVER_SYSTEM_H
#define ICE_SOLVER_SYSTEM_H

#include "backend/backend.h"

typedef struct {
  const ice_backend *backend;
  ice_operator *op;
  ice_domain *domain;
  ice_vec2 *packed;
  ice_vec2 *received; /* NULL if MPI can write straight into the back end's memory */
} ice_system;

/* `direct` says that MPI may be handed the back end's working memory. The equations and the plan
 * must outlive the system. Free it even if this fails. */
ice_status ice_system_create(ice_system *system, const ice_backend *backend, ice_domain *domain,
                             const ice_equations *equations, const ice_tile_plan *plan, bool direct,
                             ice_error *err);
void ice_system_free(ice_system *system); /* accepts a zeroed system */

/* Zeroed working memory with an item for each vertex, the ghosts included. */
void *ice_system_allocate(const ice_system *system, size_t size);
void ice_system_release(const ice_system *system, void *memory);

/* Sweeps all tiles, and brings the ghosts of `sweep->next` up to date. */
void ice_system_sweep(ice_system *system, const ice_sweep *sweep);

/* Waits for all work. Gives the sums over all ranks since the last call, unless `sums` is NULL. */
ice_status ice_system_finish(const ice_system *system, double sums[ICE_SUMS], ice_error *err);

/* The norm of the residual of `velocity` [N]. Unless `residual` is NULL, it also gives the host
 * that of each owned vertex. */
ice_status ice_system_residual(ice_system *system, const ice_vec2 *velocity, double *norm,
                               ice_vec2 *residual, ice_error *err);

#endif
