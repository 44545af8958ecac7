/* Loose ice: what nothing holds against some rigid motion. With it, the equations have no single
 * solution. Everything here is collective, and gives the same bits on any number of ranks. */
#ifndef ICE_ICEBERGS_ICEBERGS_H
#define ICE_ICEBERGS_ICEBERGS_H

#include "backend/backend.h"
#include "setup/problem.h"

typedef struct {
  ice_vec2 centre; /* of the rectangle around it [m] */
  double area;     /* [m^2] */
} ice_iceberg;

typedef struct {
  ice_iceberg *pieces; /* of the whole mesh, the largest first */
  int n_pieces;
  double area, volume; /* of them all [m^2, m^3] */
  double held_volume;  /* of the other ice, if there are pieces [m^3] */
  bool *faces;         /* whether each of the domain is loose; NULL if there are no pieces */
} ice_icebergs;

/* Reads the geometry and the constraints as they stand, so it may be asked again as they change. */
ice_icebergs ice_icebergs_find(const ice_equations *equations);
void ice_icebergs_free(ice_icebergs *loose);

/* Refuses the pieces if the deck says so, or if they are most of the ice that it starts with. */
ice_status ice_icebergs_check(const ice_icebergs *loose, ice_iceberg_policy policy, bool at_start,
                              const char *where, ice_error *err);

/* Warns that they have been removed, and with them this volume [m^3]. */
void ice_icebergs_announce(const ice_log *log, const ice_icebergs *loose, double volume,
                           const char *where);

/* Does with loose ice what the deck says: sets the equations up again without it, warns, and adds
 * it to `removed_volume` [m^3]; or refuses it; or leaves it be. */
ice_status ice_icebergs_handle(ice_equations *equations, const ice_problem *problem,
                               ice_domain *domain, double *removed_volume, ice_error *err);

#endif
